# Creates bus.git from the example bus, and a joined clone for each name given.
set -e
cp -R "$TESTDATA/bus" seed
git -C seed init -q
git -C seed add -A
git -C seed commit -qm 'The bus'
git clone -q --bare seed bus.git
rm -rf seed
for name; do
	git clone -q bus.git "$name"
	git nova-bus join --bus "$name" --as "$name" --receipt-max-words 40 >/dev/null
done

# docs/install.md describes these targets.

PREFIX ?= /usr/local
VERSION = $(shell git describe --tags --always --dirty 2>/dev/null)
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
BUILD = build
DIST = dist
GO_BUILD = CGO_ENABLED=0 go build -trimpath

tools := $(patsubst cmd/git-%,%,$(wildcard cmd/git-*))
plain_names := nova-bus nova-check nova-fuse nova-memory nova-self-talk
# The inputs of the manuals' examples, which an archive includes.
examples := $(addprefix testdata/,corpus govern/example self selftalk)
sources := Makefile go.mod go.sum $(shell find cmd gitbus gitcheck hooks internal -type f)
# Only bash expands the ~ in PREFIX=~/.local.
target := $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
tree := $(BUILD)/tree
release = git-nova-$(or $(VERSION),devel)
compile = $(GO_BUILD) -ldflags '-s -w -X gitnova/internal/cli.version=$(VERSION)'

man := share/man/man1
bash := share/bash-completion/completions
zsh := share/zsh/site-functions
fish := share/fish/vendor_conf.d
# The files installed for one command name, such as git-nova-bus or nova-bus.
files_of = bin/$(1) $(man)/$(1).1 $(bash)/$(1)
files := $(foreach t,$(tools),$(call files_of,git-$(t)) $(zsh)/_git-$(t) $(fish)/git-$(t).fish)
links := $(foreach t,$(plain_names),$(call files_of,$(t)))
link_plain_names = for link in $(links); do ln -sf "git-$${link\#\#*/}" $(1)/"$$link" || exit; done

.PHONY: all install uninstall dist test clean

# Always runs: go detects stale packages itself, and VERSION may have changed.
all:
	mkdir -p $(addprefix $(tree)/,bin $(man) $(bash) $(zsh) $(fish))
	$(compile) -o $(tree)/bin/ ./cmd/...
	@set -e; cd $(tree); for tool in $(tools:%=git-%); do \
		bin/$$tool help --format man > $(man)/$$tool.1; \
		bin/$$tool help --format bash > $(bash)/$$tool; \
		bin/$$tool help --format zsh > $(zsh)/_$$tool; \
		bin/$$tool help --format fish > $(fish)/$$tool.fish; \
	done
	touch $(BUILD)/done

# Lets "sudo make install" run without Go after "make".
$(BUILD)/done: $(sources)
	$(MAKE) all

install: $(BUILD)/done
	umask 022 && mkdir -p $(foreach directory,bin $(man) $(bash) $(zsh) $(fish),"$(target)/$(directory)")
	@set -e; for file in $(files); do \
		case $$file in bin/*) mode=755 ;; *) mode=644 ;; esac; \
		install -m $$mode $(tree)/$$file "$(target)/$$file"; \
	done
	@$(call link_plain_names,"$(target)")
	@echo "installed; $(target)/bin must be on PATH"

uninstall:
	@cd "$(target)" && rm -f $(files) $(links)

dist: all
	rm -rf $(BUILD)/dist
	rm -f $(DIST)/git-nova-*.tar.gz $(DIST)/git-nova-*.zip
	mkdir -p $(DIST)
	@set -e; out=$$(cd $(DIST) && pwd); for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		name=$(release)-$$os-$$arch; top=$(BUILD)/dist/$$name; \
		echo "$$name"; \
		mkdir -p $$top; \
		cp -R LICENSE $(wildcard *.md) docs hooks $(tree)/share $$top/; \
		rm $$top/hooks/*.go; \
		tar -cf - $(examples) | tar -C $$top -xf -; \
		if [ $$os/$$arch = $$(go env GOOS)/$$(go env GOARCH) ]; then cp -R $(tree)/bin $$top/; \
		else GOOS=$$os GOARCH=$$arch $(compile) -o $$top/bin/ ./cmd/...; fi; \
		if [ $$os = windows ]; then (cd $(BUILD)/dist && zip -qr "$$out/$$name.zip" $$name); \
		else $(call link_plain_names,$$top); tar -C $(BUILD)/dist --numeric-owner -czf "$$out/$$name.tar.gz" $$name; fi; \
	done
	cd $(DIST) && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) $(release)-* > SHA256SUMS

test:
	go test ./...

clean:
	rm -rf build dist

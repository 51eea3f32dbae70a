package selftalk

import (
	_ "embed" // for the vocabulary
	"sync"
)

var (
	//go:embed vocabulary/words.txt
	wordsText string
	//go:embed vocabulary/shapes.txt
	shapesText string
)

// vocabulary holds the compiled sections that the scanner uses.
type vocabulary struct {
	// shapes are in order of precedence.
	shapes []namedShape
	// shapesByFirstWord maps a word to the indexes of the shapes that can start with it.
	shapesByFirstWord map[string][]int

	dated, label, exempt, leadIn               *pattern
	abbreviation, citedClaim, joiner, lifeless *pattern
}

type namedShape struct {
	shape Shape
	*pattern
}

// loadVocabulary compiles the embedded files once. It panics if they are invalid,
// which every test would detect.
var loadVocabulary = sync.OnceValue(func() *vocabulary {
	patterns, err := parseSections(wordsText + shapesText)
	if err != nil {
		panic("vocabulary: " + err.Error())
	}
	v := &vocabulary{
		shapesByFirstWord: map[string][]int{},
		dated:             patterns["dated"], label: patterns["label"], exempt: patterns["exempt"], leadIn: patterns["lead-in"],
		abbreviation: patterns["abbreviation"], citedClaim: patterns["cited-claim"], joiner: patterns["joiner"], lifeless: patterns["lifeless"],
	}
	for i, shape := range []Shape{Standing, Foreclosure, VerdictIdiom, Ranking, Trait} {
		v.shapes = append(v.shapes, namedShape{shape, patterns[string(shape)]})
		words := map[string]bool{}
		if !patterns[string(shape)].collectFirstWords(words) {
			panic("vocabulary: a phrase of " + shape + " starts with any word")
		}
		for word := range words {
			v.shapesByFirstWord[word] = append(v.shapesByFirstWord[word], i)
		}
	}
	return v
})

package pathglob

// overlapPaths reports whether some path matches both a and b. It searches the product
// of their automata, whose states are the pairs of indexes into a and b.
func overlapPaths(a, b []segment) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	isVisited := make([]bool, (len(a)+1)*(len(b)+1))
	var search func(i, j int) bool
	search = func(i, j int) bool {
		state := i*(len(b)+1) + j
		if isVisited[state] {
			return false
		}
		isVisited[state] = true
		isRecursiveA, isRecursiveB := i < len(a) && a[i].isRecursive, j < len(b) && b[j].isRecursive
		switch {
		case isRecursiveA && search(i+1, j), isRecursiveB && search(i, j+1):
			return true
		case i == len(a) || j == len(b):
			return i == len(a) && j == len(b)
		case isRecursiveA && isRecursiveB:
			return false
		case isRecursiveA:
			return overlapNames(starSegment, b[j]) && search(i, j+1)
		case isRecursiveB:
			return overlapNames(a[i], starSegment) && search(i+1, j)
		}
		return overlapNames(a[i], b[j]) && search(i+1, j+1)
	}
	return search(0, 0)
}

// overlapNames reports whether some file name matches both a and b.
func overlapNames(a, b segment) bool {
	switch {
	case a.tokens == nil && b.tokens == nil:
		return a.literal == b.literal
	case a.tokens == nil && b.isStar(), b.tokens == nil && a.isStar():
		return true
	}
	const typicalNameLength = 32 // a buffer of a constant size is on the stack
	return overlapTokens(a.getTokens(make([]token, 0, typicalNameLength)), b.getTokens(make([]token, 0, typicalNameLength)))
}

func (s segment) isStar() bool { return len(s.tokens) == 1 && s.tokens[0].isStar }

func (s segment) getTokens(buffer []token) []token {
	if s.tokens != nil {
		return s.tokens
	}
	for _, char := range s.literal {
		buffer = append(buffer, token{char: char})
	}
	return buffer
}

// validName is the dot count of a name other than "", "." and "..", which no file has.
const validName = 3

// overlapTokens is overlapPaths for the characters of one name. Its states also count
// the dots of a name that has no other character so far.
func overlapTokens(a, b []token) bool {
	visitedCounts := make([]uint8, (len(a)+1)*(len(b)+1))
	var search func(i, j, dotCount int) bool
	search = func(i, j, dotCount int) bool {
		state := i*(len(b)+1) + j
		if visitedCounts[state]&(1<<dotCount) != 0 {
			return false
		}
		visitedCounts[state] |= 1 << dotCount
		switch {
		case i < len(a) && a[i].isStar && search(i+1, j, dotCount), j < len(b) && b[j].isStar && search(i, j+1, dotCount):
			return true
		case i == len(a) || j == len(b):
			return i == len(a) && j == len(b) && dotCount == validName
		}
		hasDot, hasOther := intersectTokens(a[i], b[j])
		if !a[i].isStar {
			i++
		}
		if !b[j].isStar {
			j++
		}
		if hasOther {
			return search(i, j, validName)
		}
		return hasDot && search(i, j, min(dotCount+1, validName))
	}
	return search(0, 0, 0)
}

// intersectTokens reports whether both tokens match a dot, and whether both match some
// other character of a file name.
func intersectTokens(a, b token) (hasDot, hasOther bool) {
	if b.class == nil {
		a, b = b, a
	}
	if a.class == nil {
		isCommon := b.class == nil && a.char == b.char || b.class.contains(a.char)
		return isCommon && a.char == '.', isCommon && a.char != '.'
	}
	for left, right := a.class, b.class; len(left) > 0 && len(right) > 0; {
		if low, high := max(left[0].low, right[0].low), min(left[0].high, right[0].high); low <= high {
			hasDot, hasOther = hasDot || low <= '.' && '.' <= high, hasOther || low < '.' || high > '/'
		}
		if left[0].high < right[0].high {
			left = left[1:]
		} else {
			right = right[1:]
		}
	}
	return hasDot, hasOther
}

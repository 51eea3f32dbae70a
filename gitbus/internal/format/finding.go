package format

// A Finding is one violation of the bus's rules.
type Finding struct {
	// Location is a path, a lane or a ref.
	Location string
	// Line is a line number in Location, or 0 for the whole file.
	Line   int
	Reason string
	// Code, if not empty, lets a front end add a remedy to Reason.
	Code Code
	// Warning marks a finding that does not fail the check.
	Warning bool
	// Commit is the commit that caused the finding, if commits were validated.
	Commit string
}

// CountFailures returns the number of findings that are not warnings.
func CountFailures(findings []Finding) (count int) {
	for _, finding := range findings {
		if !finding.Warning {
			count++
		}
	}
	return count
}

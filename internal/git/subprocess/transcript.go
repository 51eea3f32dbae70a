package subprocess

// MaxTranscriptBytes limits the stored output of a program or a server.
const MaxTranscriptBytes = 64 << 10

// A Transcript stores the first MaxTranscriptBytes bytes that are written to it.
type Transcript []byte

func (t *Transcript) Write(data []byte) (int, error) {
	*t = append(*t, data[:min(len(data), MaxTranscriptBytes-len(*t))]...)
	return len(data), nil
}

func (t *Transcript) String() string { return string(*t) }

package gitcheck

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
)

// KernelOptions are the inputs of [Kernel]. The budget is MaxBytes, or else
// MaxTokens and BytesPerToken.
type KernelOptions struct {
	File   string
	Source Source

	MaxBytes, MaxTokens int64
	// BytesPerToken is the ratio that the caller measured with its own text and tokenizer.
	BytesPerToken float64
}

// A KernelReport is the result of [Kernel].
type KernelReport struct {
	Report
	// Tokens is 0 for a budget in bytes, and saturates at math.MaxInt64.
	Bytes, Tokens int64
}

// Kernel verifies that one file is within a size budget.
func Kernel(ctx context.Context, options KernelOptions) (KernelReport, error) {
	if err := options.validate(); err != nil {
		return KernelReport{}, err
	}
	o := treeOpener{ctx: ctx, source: options.Source}
	defer o.close()
	file, err := o.openFile(options.File)
	if err != nil {
		return KernelReport{}, err
	}
	report, err := measureKernel(file, options)
	report.Unjudged = file.listIfUnstaged()
	return report, err
}

func (k KernelOptions) validate() error {
	switch {
	case k.MaxBytes != 0 && k.MaxTokens != 0:
		return errors.New("max-bytes and max-tokens cannot be given together")
	case k.MaxBytes <= 0 && k.MaxTokens <= 0:
		return errors.New("the budget, max-bytes or max-tokens, must be at least 1")
	case k.MaxBytes > 0 && k.BytesPerToken != 0:
		return errors.New("bytes-per-token requires max-tokens and cannot be given with max-bytes")
	case k.MaxTokens > 0 && (!(k.BytesPerToken > 0) || math.IsInf(k.BytesPerToken, 0)):
		return errors.New("max-tokens requires bytes-per-token, a finite number above 0")
	}
	return nil
}

func (k KernelOptions) getBudgetBytes() float64 {
	return float64(k.MaxBytes) + float64(k.MaxTokens)*k.BytesPerToken
}

func measureKernel(file treePath, budget KernelOptions) (KernelReport, error) {
	report := KernelReport{Source: file.label}
	_, size, reason, err := file.statDocument()
	if err != nil {
		return report, err
	}
	finding := Finding{Check: CheckKernel, Kind: KindBudget, File: file.name, Path: file.path, Reason: reason}
	report.Bytes = size
	switch {
	case reason != "":
	case budget.MaxBytes > 0:
		if size > budget.MaxBytes {
			finding.Reason = fmt.Sprintf("over budget: %d bytes, budget %d, over by %d", size, budget.MaxBytes, size-budget.MaxBytes)
		}
	default:
		tokens := estimateTokens(size, budget.BytesPerToken)
		if report.Tokens = math.MaxInt64; tokens.IsInt64() {
			report.Tokens = tokens.Int64()
		}
		if over := new(big.Int).Sub(tokens, big.NewInt(budget.MaxTokens)); over.Sign() > 0 {
			finding.Reason = fmt.Sprintf("over budget: %d tokens, budget %d, over by %d (measured %d bytes at %g bytes/token)",
				tokens, budget.MaxTokens, over, size, budget.BytesPerToken)
		}
	}
	if finding.Reason != reason {
		finding.problems, finding.excess = []string{"over budget"}, float64(size)-budget.getBudgetBytes()
	}
	if finding.Reason != "" {
		report.Findings = []Finding{finding}
	}
	return report, nil
}

// estimateTokens returns size / bytesPerToken, rounded up. It uses exact decimal
// arithmetic, because in floating point 69 / 2.3 is slightly more than 30.
func estimateTokens(size int64, bytesPerToken float64) *big.Int {
	divisor, _ := new(big.Rat).SetString(strconv.FormatFloat(bytesPerToken, 'g', -1, 64))
	tokens := new(big.Int).Mul(big.NewInt(size), divisor.Denom())
	tokens.Add(tokens, divisor.Num()).Sub(tokens, big.NewInt(1))
	return tokens.Div(tokens, divisor.Num())
}

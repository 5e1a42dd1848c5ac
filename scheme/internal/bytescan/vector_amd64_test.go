//go:build !purego

package bytescan

// inEachForm calls test with each form that this processor can run.
func inEachForm(test func(form string)) {
	defer func(avx2, avx512 bool) { hasAVX2, hasAVX512 = avx2, avx512 }(hasAVX2, hasAVX512)
	test("widest")
	hasAVX512 = false
	test("AVX2")
	hasAVX2 = false
	test("portable")
}

//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A quote, a comma, a backslash, a space and the two braces, each four times.
DATA bytes<>+0(SB)/8, $0x2C2C2C2C22222222
DATA bytes<>+8(SB)/8, $0x202020205C5C5C5C
DATA bytes<>+16(SB)/8, $0x7D7D7D7D7B7B7B7B
GLOBL bytes<>(SB), RODATA|NOPTR, $24

// STORE writes the top bits of Y3 and Y4 to a field.
#define STORE(field) \
	VPMOVMSKB Y3, AX; \
	VPMOVMSKB Y4, BX; \
	SHLQ      $32, BX; \
	ORQ       BX, AX; \
	MOVQ      AX, field(DI)

#define EQUAL(offset, field) \
	VPBROADCASTD bytes<>+offset(SB), Y2; \
	VPCMPEQB     Y0, Y2, Y3; \
	VPCMPEQB     Y1, Y2, Y4; \
	STORE(field)

// func findAVX2(m *marks, block *byte)
TEXT ·findAVX2(SB), NOSPLIT, $0-16
	MOVQ    m+0(FP), DI
	MOVQ    block+8(FP), SI
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	EQUAL(0, marks_quotes)
	EQUAL(4, marks_commas)
	EQUAL(8, marks_backslashes)

	VPBROADCASTD bytes<>+12(SB), Y2
	VPMAXUB      Y0, Y2, Y3
	VPMAXUB      Y1, Y2, Y4
	VPCMPEQB     Y3, Y2, Y3
	VPCMPEQB     Y4, Y2, Y4
	STORE(marks_blanks)

	// Setting the space's bit turns square brackets into braces.
	VPOR Y2, Y0, Y0
	VPOR Y2, Y1, Y1
	EQUAL(16, marks_opens)
	EQUAL(20, marks_closes)
	VZEROUPPER
	RET

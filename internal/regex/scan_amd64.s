//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A load may reach beyond either end of the string, but never into a page that the string does not touch.

DATA rowBits<>+0(SB)/8, $0x8040201008040201
DATA rowBits<>+8(SB)/8, $0
GLOBL rowBits<>(SB), RODATA|NOPTR, $16

DATA lowNibbles<>+0(SB)/4, $0x0f0f0f0f
GLOBL lowNibbles<>(SB), RODATA|NOPTR, $4

// SETUP loads the tables of the scanner at AX.
#define SETUP \
	VBROADCASTI128 scanner_rows(AX), Y0; \
	VBROADCASTI128 rowBits<>(SB), Y1;    \
	VPBROADCASTD   lowNibbles<>(SB), Y2; \
	VPXOR          Y3, Y3, Y3;           \
	MOVQ           scanner_flip(AX), R8

// CLASSIFY loads 32 bytes into Y4, and sets a bit for each whose membership is that of the high bytes.
#define CLASSIFY(from, mask) \
	VMOVDQU   from, Y4;   \
	VPSRLW    $4, Y4, Y5; \
	VPAND     Y2, Y5, Y5; \
	VPSHUFB   Y5, Y1, Y5; \
	VPSHUFB   Y4, Y0, Y6; \
	VPAND     Y5, Y6, Y6; \
	VPCMPEQB  Y3, Y6, Y6; \
	VPMOVMSKB Y6, mask

// func span(sc *scanner, s string) int
TEXT ·span(SB), NOSPLIT, $0-32
	CMPB ·hasVectors(SB), $0
	JEQ  portable
	MOVQ sc+0(FP), AX
	MOVQ s_base+8(FP), SI
	MOVQ s_len+16(FP), DX
	SETUP
	XORL DI, DI
	SUBQ $32, DX
	JLT  short

blocks:
	CLASSIFY((SI)(DI*1), BX)
	XORL R8, BX
	JNZ  found
	ADDQ $32, DI
	CMPQ DI, DX
	JLE  blocks

tail:
	// Look at the 32 bytes that end with the string, and drop those before DI.
	CLASSIFY((SI)(DX*1), BX)
	XORL  R8, BX
	BTSQ  $32, BX
	MOVQ  DI, CX
	SUBQ  DX, CX
	SHRXQ CX, BX, BX

found:
	TZCNTQ BX, BX
	ADDQ   BX, DI

done:
	VZEROUPPER
	MOVQ DI, ret+24(FP)
	RET

short:
	CMPQ  DX, $-32
	JEQ   done
	TESTL $0x800, SI
	JNZ   tail
	CLASSIFY((SI), BX)
	XORL  R8, BX
	ADDL  $32, DX
	BTSQ  DX, BX
	JMP   found

portable:
	JMP ·portableSpan(SB)

// func masks(sc *scanner, s string) (members, high uint64)
TEXT ·masks(SB), NOSPLIT, $0-40
	CMPB  ·hasVectors(SB), $0
	JEQ   portable
	MOVQ  sc+0(FP), AX
	MOVQ  s_base+8(FP), SI
	MOVQ  s_len+16(FP), DX
	TESTQ DX, DX
	JEQ   portable
	SETUP

	// In the upper half of a page, load the 64 bytes that end with the string: CX of them come before it.
	MOVL    $64, CX
	SUBL    DX, CX
	MOVL    SI, BX
	ANDL    $0x800, BX
	CMOVLEQ BX, CX
	SUBQ    CX, SI

	CLASSIFY((SI), AX)
	VPMOVMSKB Y4, BX
	CLASSIFY(32(SI), R9)
	VPMOVMSKB Y4, R10
	VZEROUPPER
	SHLQ      $32, R9
	SHLQ      $32, R10
	ORQ       R9, AX
	ORQ       R10, BX
	XORQ      R8, AX
	NOTQ      AX
	SHRXQ     CX, AX, AX
	SHRXQ     CX, BX, BX
	BZHIQ     DX, AX, AX
	BZHIQ     DX, BX, BX
	MOVQ      AX, members+24(FP)
	MOVQ      BX, high+32(FP)
	RET

portable:
	JMP ·portableMasks(SB)

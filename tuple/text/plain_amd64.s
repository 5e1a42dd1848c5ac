//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPREAD(value, to) MOVL value, AX; VMOVD AX, X0; VPBROADCASTD X0, to
#define SPREAD64(value, to) MOVL value, AX; VMOVD AX, X0; VPBROADCASTQ X0, to

// LOCATE sets AX and BX to a string, or to one byte that is no number in place of a string that cannot be loaded.
#define LOCATE(offset) \
	MOVQ    offset(SI), AX; \
	MOVQ    offset+8(SI), BX; \
	LEAQ    -1(BX), CX; \
	LEAQ    (AX)(CX*1), DX; \
	TESTL   $0xff0, DX; \
	CMOVQEQ R13, CX; \
	CMPQ    CX, $16; \
	CMOVQCC R12, AX; \
	CMOVQCC R11, BX

// PAIR reads two strings. Each half of fours gets one's digits in groups of four, and of scores its score in two parts.
#define PAIR(first, second, fours, scores) \
	LOCATE(first); \
	VMOVDQU     -16(AX)(BX*1), X0; \
	VMOVDQU     vectorTables_last(R10)(BX*1), X1; \
	LOCATE(second); \
	VINSERTI128 $1, -16(AX)(BX*1), Y0, Y0; \
	VINSERTI128 $1, vectorTables_last(R10)(BX*1), Y1, Y1; \
	VPXOR       Y8, Y0, Y0; \
	VPAND       Y1, Y0, Y0; \
	/* Take out a minus that comes first. */ \
	VPSLLDQ     $1, Y1, Y1; \
	VPCMPEQB    vectorTables_minus(R10), Y0, Y2; \
	VPANDN      Y2, Y1, Y2; \
	VPANDN      Y0, Y2, Y0; \
	VPAND       vectorTables_minusScores(R10), Y2, scores; \
	/* Move what is before the last point over it. */ \
	VPCMPEQB    Y13, Y0, Y1; \
	VPAND       vectorTables_pointScores(R10), Y1, Y2; \
	VPOR        Y2, scores, scores; \
	VPSRLDQ     $1, Y1, Y2; \
	VPOR        Y2, Y1, Y1; \
	VPSRLDQ     $2, Y1, Y2; \
	VPOR        Y2, Y1, Y1; \
	VPSRLDQ     $4, Y1, Y2; \
	VPOR        Y2, Y1, Y1; \
	VPSRLDQ     $8, Y1, Y2; \
	VPOR        Y2, Y1, Y1; \
	VPSLLDQ     $1, Y0, Y2; \
	VPBLENDVB   Y1, Y2, Y0, Y0; \
	/* What is left must be digits. */ \
	VPADDUSB    Y9, Y0, Y1; \
	VPCMPGTB    Y1, Y14, Y1; \
	VPOR        Y1, scores, scores; \
	VPSADBW     Y14, scores, scores; \
	VPMADDUBSW  Y10, Y0, Y0; \
	VPMADDWD    Y11, Y0, fours

// func vectorPlainNumbers(in []string, digits []int64, places []uint8, point byte, tables *vectorTables)
TEXT ·vectorPlainNumbers(SB), NOSPLIT, $64-88
	MOVQ  in_base+0(FP), SI
	MOVQ  in_len+8(FP), R8
	MOVQ  digits_base+24(FP), DI
	MOVQ  places_base+48(FP), R9
	MOVQ  tables+80(FP), R10
	TESTQ R8, R8
	JEQ   done

	SPREAD($0x30303030, Y8)  // '0'
	SPREAD($0x76767676, Y9)  // takes any byte over 9 to 128 or more
	SPREAD($0x010a010a, Y10) // 10 and 1
	SPREAD($0x00010064, Y11) // 100 and 1
	SPREAD($0x00012710, Y12) // 10000 and 1
	SPREAD64($100000000, Y7)
	SPREAD64($(const_minusScore-1), Y1)
	VMOVDQU      Y1, (SP)
	SPREAD64($(2*const_minusScore-1), Y1)
	VMOVDQU      Y1, 32(SP)
	MOVBLZX      point+72(FP), AX
	VMOVD        AX, X13
	VPBROADCASTB X13, Y13
	VPXOR        Y8, Y13, Y13
	VPXOR        Y14, Y14, Y14
	MOVL         $1, R11
	MOVL         $const_notPlain, R13
	LEAQ         (vectorTables_last+16)(R10), R12

four:
	PAIR(0, 32, Y3, Y4)
	PAIR(16, 48, Y5, Y6)

	// Y0 is the four numbers without their signs, and Y1 their scores.
	VPACKUSDW   Y5, Y3, Y0
	VPMADDWD    Y12, Y0, Y0
	VPMULUDQ    Y7, Y0, Y1
	VPSRLQ      $32, Y0, Y0
	VPADDQ      Y1, Y0, Y0
	VPUNPCKLQDQ Y6, Y4, Y1
	VPUNPCKHQDQ Y6, Y4, Y2
	VPADDQ      Y2, Y1, Y1

	// Y2 marks those with a minus, and Y3 those that are wrong or minus zero.
	VPCMPGTQ (SP), Y1, Y2
	VPCMPGTQ 32(SP), Y1, Y3
	VPCMPEQQ Y14, Y0, Y4
	VPAND    Y2, Y4, Y4
	VPOR     Y4, Y3, Y3
	VPXOR    Y2, Y0, Y0
	VPSUBQ   Y2, Y0, Y0
	VMOVDQU  Y0, (DI)

	// The places are the lowest byte of each.
	VPAND        (SP), Y1, Y1
	VPSRLQ       $56, Y3, Y3
	VPOR         Y3, Y1, Y1
	VEXTRACTI128 $1, Y1, X2
	VPACKUSDW    X2, X1, X1
	VPACKUSDW    X1, X1, X1
	VPACKUSWB    X1, X1, X1
	VMOVD        X1, (R9)

	ADDQ $64, SI
	ADDQ $32, DI
	ADDQ $4, R9
	SUBQ $4, R8
	JNE  four
	VZEROUPPER

done:
	RET

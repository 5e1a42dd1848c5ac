//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPREAD(value, to) MOVL value, AX; VMOVD AX, to; VPBROADCASTD to, to

// func vectorPlainNumbers(in []string, digits []int64, places []uint8, point byte, tables *vectorTables)
TEXT ·vectorPlainNumbers(SB), NOSPLIT, $0-88
	MOVQ  in_base+0(FP), SI
	MOVQ  in_len+8(FP), R8
	MOVQ  digits_base+24(FP), DI
	MOVQ  places_base+48(FP), R9
	MOVQ  tables+80(FP), R10
	TESTQ R8, R8
	JEQ   done

	SPREAD($0x30303030, X8)  // '0'
	SPREAD($0x76767676, X9)  // takes any byte over 9 to 128 or more
	SPREAD($0x010a010a, X10) // 10 and 1
	SPREAD($0x00010064, X11) // 100 and 1
	SPREAD($0x00012710, X12) // 10000 and 1
	MOVBLZX      point+72(FP), AX
	VMOVD        AX, X13
	VPBROADCASTB X13, X13
	VPXOR        X8, X13, X13
	MOVL         $const_notPlain, R13
	LEAQ         (vectorTables_last+16)(R10), R14 // bytes that are no number

row:
	// AX and BX are the string, or one byte at R14 in place of a string that cannot be loaded.
	MOVQ    (SI), AX
	MOVQ    8(SI), BX
	LEAQ    -1(BX), CX
	LEAQ    (AX)(CX*1), DX
	ANDL    $0xff0, DX
	MOVL    $1, R11
	CMOVQEQ R13, CX
	CMPQ    CX, $16
	CMOVQCC R14, AX
	CMOVQCC R11, BX

	// X0 is its digits' values, with zeros before them. R11 is 1 after a minus.
	VPXOR -16(AX)(BX*1), X8, X0
	XORL  R11, R11
	CMPB  (AX), $'-'
	SETEQ R11
	SUBQ  R11, BX
	VPAND vectorTables_last(R10)(BX*1), X0, X0

	// Take out the first point. DX is the number of places.
	VPCMPEQB  X13, X0, X1
	VPMOVMSKB X1, CX
	ORL       $0x10000, CX
	TZCNTL    CX, CX
	MOVBLZX   vectorTables_places(R10)(CX*1), DX
	SHLL      $4, CX
	VPSHUFB   vectorTables_closeUp(R10)(CX*1), X0, X0
	VPADDUSB  X9, X0, X1
	VPMOVMSKB X1, CX
	TESTL     CX, CX
	CMOVLNE   R13, DX

	VPMADDUBSW X10, X0, X0
	VPMADDWD   X11, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X12, X0, X0
	VMOVQ      X0, BX
	MOVL       BX, AX
	SHRQ       $32, BX
	IMULQ      $100000000, AX
	ADDQ       BX, AX

	CMPQ    AX, R11 // below only for minus zero
	CMOVLCS R13, DX
	NEGQ    R11
	XORQ    R11, AX
	SUBQ    R11, AX
	MOVQ    AX, (DI)
	MOVB    DX, (R9)

	ADDQ $16, SI
	ADDQ $8, DI
	INCQ R9
	DECQ R8
	JNE  row

done:
	RET

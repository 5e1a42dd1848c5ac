//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define OUT      R8  // the start of out
#define WRITTEN  DI  // an index into out
#define OUT_END  R9
#define AT       SI  // a pointer into src
#define SRC_END  R10
#define FORMS    R11
#define WORD_AT  AX
#define LENGTH   BX
#define DISTANCE DX

// func decodeShort(out, src []byte, outStart, srcStart int) (written, at int)
TEXT ·decodeShort(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), OUT
	MOVQ out_len+8(FP), OUT_END
	SUBQ $const_margin, OUT_END
	MOVQ outStart+48(FP), WRITTEN
	MOVQ src_base+24(FP), AT
	MOVQ src_len+32(FP), SRC_END
	LEAQ -const_margin(AT)(SRC_END*1), SRC_END
	ADDQ srcStart+56(FP), AT
	LEAQ ·copyForms(SB), FORMS
	JMP  check

	PCALIGN $64

element:
	MOVQ  (AT), WORD_AT
	TESTB $3, WORD_AT
	JNE   copy

	MOVBLZX WORD_AT, LENGTH
	LEAL    16(WORD_AT)(WORD_AT*1), CX
	SHRQ    CX, WORD_AT
	SHRL    $2, LENGTH
	CMPL    LENGTH, $const_maxInWord
	JAE     longerLiteral

literal:
	MOVOU 1(AT), X0
	MOVOU X0, (OUT)(WRITTEN*1)
	LEAQ  1(WRITTEN)(LENGTH*1), WRITTEN
	LEAQ  2(AT)(LENGTH*1), AT

copy:
	MOVBLZX WORD_AT, CX
	MOVWLZX 1(AT), DISTANCE
	ANDL    copyForm_mask(FORMS)(CX*8), DISTANCE
	MOVWLZX copyForm_high(FORMS)(CX*8), R12
	MOVWLZX copyForm_length(FORMS)(CX*8), LENGTH
	ORL     R12, DISTANCE
	CMPL    DISTANCE, LENGTH
	JB      done
	MOVQ    WRITTEN, R12
	SUBQ    DISTANCE, R12
	JB      done
	MOVOU   (OUT)(R12*1), X0
	MOVOU   X0, (OUT)(WRITTEN*1)
	CMPL    LENGTH, $const_chunkSize
	JA      longerCopy

copied:
	ADDQ LENGTH, WRITTEN
	INCQ AT
	ANDL $3, WORD_AT
	ADDQ WORD_AT, AT

check:
	CMPQ WRITTEN, OUT_END
	JGE  done
	CMPQ AT, SRC_END
	JB   element

done:
	SUBQ src_base+24(FP), AT
	MOVQ WRITTEN, written+64(FP)
	MOVQ AT, at+72(FP)
	RET

longerLiteral:
	CMPL    LENGTH, $const_maxShortLiteral
	JAE     done
	MOVBLZX 2(AT)(LENGTH*1), WORD_AT
	MOVOU   17(AT), X0
	MOVOU   X0, 16(OUT)(WRITTEN*1)
	MOVOU   33(AT), X0
	MOVOU   X0, 32(OUT)(WRITTEN*1)
	MOVOU   49(AT), X0
	MOVOU   X0, 48(OUT)(WRITTEN*1)
	JMP     literal

longerCopy:
	MOVOU 16(OUT)(R12*1), X0
	MOVOU X0, 16(OUT)(WRITTEN*1)
	MOVOU 32(OUT)(R12*1), X0
	MOVOU X0, 32(OUT)(WRITTEN*1)
	MOVOU 48(OUT)(R12*1), X0
	MOVOU X0, 48(OUT)(WRITTEN*1)
	JMP   copied

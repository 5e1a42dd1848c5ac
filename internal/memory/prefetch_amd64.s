//go:build !purego

#include "textflag.h"

// A prefetch never faults, so positions need no check.
#define PREFETCH_ALL(LOAD, WIDTH) \
	MOVQ  data_base+0(FP), DI \
	MOVQ  at_base+24(FP), SI  \
	MOVQ  at_len+32(FP), CX   \
	MOVQ  size+48(FP), R8     \
	MOVQ  span+56(FP), R9     \
	TESTQ CX, CX              \
	JZ    done                \
position:                     \
	LOAD  (SI), AX            \
	IMULQ R8, AX              \
	ADDQ  DI, AX              \
	LEAQ  (AX)(R9*1), DX      \
	JMP   more                \
line:                         \
	PREFETCHT0 (AX)           \
	ADDQ  $64, AX             \
more:                         \
	CMPQ  AX, DX              \
	JB    line                \
	PREFETCHT0 (DX)           \
	ADDQ  $WIDTH, SI          \
	DECQ  CX                  \
	JNZ   position            \
done:                         \
	RET

// func prefetch32(data []byte, at []uint32, size, span uintptr)
TEXT ·prefetch32(SB), NOSPLIT, $0-64
	PREFETCH_ALL(MOVL, 4)

// func prefetch64(data []byte, at []int, size, span uintptr)
TEXT ·prefetch64(SB), NOSPLIT, $0-64
	PREFETCH_ALL(MOVQ, 8)

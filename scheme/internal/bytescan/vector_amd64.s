//go:build !purego

#include "textflag.h"

// Every routine here needs at least one block or mask.

// func masksAVX2(dst []uint64, text string, b byte)
TEXT ·masksAVX2(SB), NOSPLIT, $0-41
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         text_base+24(FP), SI
	MOVBLZX      b+40(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0

block:
	VPCMPEQB  (SI), Y0, Y1
	VPCMPEQB  32(SI), Y0, Y2
	VPMOVMSKB Y1, AX
	VPMOVMSKB Y2, BX
	MOVL      AX, (DI)
	MOVL      BX, 4(DI)
	ADDQ      $64, SI
	ADDQ      $8, DI
	DECQ      CX
	JNZ       block
	VZEROUPPER
	RET

// func masksAVX512(dst []uint64, text string, b byte)
TEXT ·masksAVX512(SB), NOSPLIT, $0-41
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         text_base+24(FP), SI
	MOVBLZX      b+40(FP), AX
	VPBROADCASTB AX, Z0
	PCALIGN      $32

block:
	VPCMPEQB (SI), Z0, K1
	KMOVQ    K1, (DI)
	ADDQ     $64, SI
	ADDQ     $8, DI
	DECQ     CX
	JNZ      block
	VZEROUPPER
	RET

// func countPOPCNT(masks []uint64) int
TEXT ·countPOPCNT(SB), NOSPLIT, $0-32
	MOVQ masks_base+0(FP), SI
	MOVQ masks_len+8(FP), CX
	XORL BX, BX
	PCALIGN $16

mask:
	POPCNTQ -8(SI)(CX*8), AX
	ADDQ    AX, BX
	DECQ    CX
	JNZ     mask
	MOVQ    BX, ret+24(FP)
	RET

// NEXT_MASK loads a mask into AX, points R9 at its positions, moves DI past them,
// and sets BX to their number or to R8, whichever is more.
#define NEXT_MASK \
	MOVQ    (SI), AX       \
	ADDQ    $8, SI         \
	POPCNTQ AX, BX         \
	MOVQ    DI, R9         \
	LEAQ    (DI)(BX*4), DI \
	CMPQ    BX, R8         \
	CMOVQLT R8, BX

#define LOWEST_BIT(offset) \
	TZCNTQ AX, R10 \
	BLSRQ  AX, AX  \
	ADDL   DX, R10 \
	MOVL   R10, offset(R9)

// func startsBMI(dst []int32, masks []uint64, usual int)
TEXT ·startsBMI(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ masks_base+24(FP), SI
	MOVQ masks_len+32(FP), CX
	MOVQ usual+48(FP), R8
	MOVL $1, DX

mask:
	NEXT_MASK

four:
	LOWEST_BIT(0)
	LOWEST_BIT(4)
	LOWEST_BIT(8)
	LOWEST_BIT(12)
	ADDQ $16, R9
	SUBQ $4, BX
	JGT  four
	ADDL $64, DX
	DECQ CX
	JNZ  mask
	RET

DATA oneTo64<>+0(SB)/8, $0x0807060504030201
DATA oneTo64<>+8(SB)/8, $0x100f0e0d0c0b0a09
DATA oneTo64<>+16(SB)/8, $0x1817161514131211
DATA oneTo64<>+24(SB)/8, $0x201f1e1d1c1b1a19
DATA oneTo64<>+32(SB)/8, $0x2827262524232221
DATA oneTo64<>+40(SB)/8, $0x302f2e2d2c2b2a29
DATA oneTo64<>+48(SB)/8, $0x3837363534333231
DATA oneTo64<>+56(SB)/8, $0x403f3e3d3c3b3a39
GLOBL oneTo64<>(SB), RODATA|NOPTR, $64

// func startsAVX512(dst []int32, masks []uint64, usual int)
TEXT ·startsAVX512(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         masks_base+24(FP), SI
	MOVQ         masks_len+32(FP), CX
	MOVQ         usual+48(FP), R8
	VMOVDQU64    oneTo64<>(SB), Z0
	VPXORD       Z1, Z1, Z1        // the block's position
	MOVL         $64, AX
	VPBROADCASTD AX, Z2

mask:
	NEXT_MASK
	KMOVQ       AX, K1
	VMOVDQA64   Z0, Z3
	VPCOMPRESSB Z0, K1, Z3

sixteen:
	VPMOVZXBD X3, Z4
	VPADDD    Z1, Z4, Z4
	VMOVDQU32 Z4, (R9)
	SUBQ      $16, BX
	JGT       more
	VPADDD    Z2, Z1, Z1
	DECQ      CX
	JNZ       mask
	VZEROUPPER
	RET

more:
	VALIGND $4, Z3, Z3, Z3
	ADDQ    $64, R9
	JMP     sixteen

#define SPLAT(value, x, y) \
	MOVL         $value, AX \
	VMOVD        AX, x      \
	VPBROADCASTB x, y

// CHECK adds to Y15 the errors in the 32 bytes of now, which follow those of before. Y2 is the byte before each,
// and Y4 has its top bit set where a byte must be a character's third or fourth.
#define CHECK(before, now) \
	VPERM2I128 $0x21, now, before, Y5 \
	VPALIGNR   $15, Y5, now, Y2       \
	VPALIGNR   $14, Y5, now, Y4       \
	VPALIGNR   $13, Y5, now, Y5       \
	VPSUBUSB   Y12, Y4, Y4            \
	VPSUBUSB   Y13, Y5, Y5            \
	VPOR       Y5, Y4, Y4             \
	VPAND      Y14, Y4, Y4            \
	VPSRLW     $4, Y2, Y3             \
	VPSRLW     $4, now, Y5            \
	VPAND      Y11, Y3, Y3            \
	VPAND      Y11, Y2, Y2            \
	VPAND      Y11, Y5, Y5            \
	VPSHUFB    Y3, Y8, Y3             \
	VPSHUFB    Y2, Y9, Y2             \
	VPSHUFB    Y5, Y10, Y5            \
	VPAND      Y3, Y2, Y2             \
	VPAND      Y5, Y2, Y2             \
	VPXOR      Y4, Y2, Y2             \
	VPOR       Y2, Y15, Y15

// func validUTF8AVX2(text string, tables *[3][16]byte) bool
TEXT ·validUTF8AVX2(SB), NOSPLIT, $0-25
	MOVQ           text_base+0(FP), SI
	MOVQ           text_len+8(FP), CX
	MOVQ           tables+16(FP), DI
	VBROADCASTI128 (DI), Y8
	VBROADCASTI128 16(DI), Y9
	VBROADCASTI128 32(DI), Y10
	SPLAT(0x0f, X11, Y11)
	SPLAT(0x60, X12, Y12)
	SPLAT(0x70, X13, Y13)
	SPLAT(0x80, X14, Y14)
	VPXOR          Y15, Y15, Y15
	VPXOR          Y1, Y1, Y1

block:
	VMOVDQA   Y1, Y7
	VMOVDQU   (SI), Y0
	VMOVDQU   32(SI), Y1
	VPOR      Y0, Y1, Y2
	VPOR      Y7, Y2, Y2
	VPMOVMSKB Y2, AX
	TESTL     AX, AX
	JNZ       check

next:
	ADDQ   $64, SI
	SUBQ   $64, CX
	JNZ    block
	VPTEST Y15, Y15
	SETEQ  ret+24(FP)
	VZEROUPPER
	RET

check:
	CHECK(Y7, Y0)
	CHECK(Y0, Y1)
	JMP next

// COPY_AND_SEARCH copies 32 bytes from SI to DI, and sets AX to a mask of those that are in Y4 to Y7.
#define COPY_AND_SEARCH \
	VMOVDQU   (SI), Y0   \
	VMOVDQU   Y0, (DI)   \
	VPCMPEQB  Y0, Y4, Y1 \
	VPCMPEQB  Y0, Y5, Y2 \
	VPCMPEQB  Y0, Y6, Y3 \
	VPCMPEQB  Y0, Y7, Y0 \
	VPOR      Y1, Y2, Y1 \
	VPOR      Y3, Y0, Y0 \
	VPOR      Y1, Y0, Y0 \
	VPMOVMSKB Y0, AX

// func copyAndSearchAVX2(dst *byte, text string, set *[4]uint32) bool
TEXT ·copyAndSearchAVX2(SB), NOSPLIT, $0-33
	MOVQ         dst+0(FP), DI
	MOVQ         text_base+8(FP), SI
	MOVQ         text_len+16(FP), CX
	MOVQ         set+24(FP), AX
	VPBROADCASTD (AX), Y4
	VPBROADCASTD 4(AX), Y5
	VPBROADCASTD 8(AX), Y6
	VPBROADCASTD 12(AX), Y7
	XORL         DX, DX
	CMPQ         CX, $32
	JGT          whole

last:
	// Loading past the text is safe within its page.
	MOVL SI, AX
	ANDL $4095, AX
	CMPL AX, $(4096-32)
	JGT  nearPageEnd

search:
	COPY_AND_SEARCH
	BZHIL CX, AX, AX
	ORL   AX, DX
	SETNE ret+32(FP)
	VZEROUPPER
	RET

whole:
	COPY_AND_SEARCH
	ORL  AX, DX
	ADDQ $32, SI
	ADDQ $32, DI
	SUBQ $32, CX
	CMPQ CX, $32
	JGT  whole
	JMP  last

nearPageEnd:
	MOVQ CX, BX

oneByte:
	MOVB -1(SI)(BX*1), AX
	MOVB AX, -1(DI)(BX*1)
	DECQ BX
	JNZ  oneByte
	MOVQ DI, SI
	JMP  search

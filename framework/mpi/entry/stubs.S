/* Every exported MPI name is one jump through a slot. stubs.hpp describes this layout for C++. */

        .section .note.GNU-stack, "", @progbits

        .irp name, mpitap_stub_code, mpitap_slots
        .globl \name
        .hidden \name
        .endr

        .data
        .balign 8
mpitap_slots:

        .text
        .balign 64
mpitap_stub_code:
        .set number, 0

/* The hidden symbol version binds the program's relocations but is invisible to dlsym. */
        .macro stub name
        .globl stub_\name
        .type stub_\name, @function
        .symver stub_\name, \name@MPITAP, remove
stub_\name:
0:      jmp *mpitap_slots + 8 * number(%rip)
        .org 0b + 8, 0xcc
1:      mov $number, %r11d              /* A slot's first target. */
        jmp bind
        .org 0b + 20, 0xcc
        mov $number, %r11d              /* A wrapped Fortran name's target. */
        jmp fortran
        .org 0b + 32, 0xcc
        mov $number, %edi               /* The name's IFUNC resolver. */
        jmp mpitap_resolve
        .org 0b + 48, 0xcc
        .size stub_\name, 48
        .data
        .quad 1b
        .text
        .set number, number + 1
        .endm

        .cfi_startproc
#define MPITAP_STUB(name, function) stub name
#include "stubs.def"

fortran:
        movq %r11, %xmm0
        jmp *mpitap_fortran_wrapper(%rip)

/* No MPI function takes a floating-point argument. %rax is for the variadic MPI_Pcontrol. */
bind:
        .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
        push %\register
        .cfi_adjust_cfa_offset 8
        .endr
        mov %r11d, %edi
        mov 56(%rsp), %rsi
        call mpitap_bind
        mov %rax, %r11
        .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
        pop %\register
        .cfi_adjust_cfa_offset -8
        .endr
        jmp *%r11
        .cfi_endproc

/* Builds the files of page/ into mpiexec, as the text before and after a study's data. */

    .section .rodata
    .globl scale_page_opening, scale_page_closing

scale_page_opening:
    .ascii "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<style>\n"
    .incbin "tools/diagnose/page/style.css"
    .incbin "tools/scale/page/style.css"
    .ascii "</style>\n"
    .incbin "tools/scale/page/body.html"
    .asciz "<script id=\"data\" type=\"application/json\">\n"

scale_page_closing:
    .ascii "</script>\n<script>\n"
    .incbin "tools/diagnose/page/common.js"
    .incbin "tools/scale/page/chart.js"
    .incbin "tools/scale/page/study.js"
    .asciz "</script>\n</html>\n"

    .section .note.GNU-stack, "", %progbits

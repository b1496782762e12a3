/* Builds the files of page/ into mpiexec, as the text before and after a report's data. */

    .section .rodata
    .globl page_opening, page_closing

page_opening:
    .ascii "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<style>\n"
    .incbin "tools/diagnose/page/style.css"
    .ascii "</style>\n"
    .incbin "tools/diagnose/page/body.html"
    .asciz "<script id=\"data\" type=\"application/json\">\n"

page_closing:
    .ascii "</script>\n<script>\n"
    .incbin "tools/diagnose/page/common.js"
    .incbin "tools/diagnose/page/summary.js"
    .incbin "tools/diagnose/page/timeline.js"
    .incbin "tools/diagnose/page/timeline_controls.js"
    .incbin "tools/diagnose/page/traffic.js"
    .incbin "tools/diagnose/page/profile.js"
    .incbin "tools/diagnose/page/delays.js"
    .incbin "tools/diagnose/page/communicators.js"
    .asciz "</script>\n</html>\n"

    .section .note.GNU-stack, "", %progbits

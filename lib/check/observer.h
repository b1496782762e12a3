/* The steps that the life cycle takes for crash reports, --check, --shuffle and --trace. */
#pragma once

void observers_start(void);
void observers_note_finalizing(void);
void observers_note_finalized(void);
void observers_stop(void);

void stack_install_handlers(void);

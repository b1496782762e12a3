/* Explains what is wrong with a RINGMPI_* variable. */
#pragma once

/* For an entry that settings_find_mistake() gave. Prints one line on standard error. */
void setting_explain_mistake(const char *entry);

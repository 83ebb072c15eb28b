/* How a page looks. */
#pragma once

/* The classes s0, s1 ... have a colour each. */
enum { N_COLOURS = 8 };

extern const char page_style[];

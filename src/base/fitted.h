/* FITTED marks the constants that tests/fit/ fits. In its build they are variables, which it sets
 * by name. */
#ifndef SVDIMG_BASE_FITTED_H
#define SVDIMG_BASE_FITTED_H

#ifdef FITTING
#define FITTED __attribute__((weak, visibility("default")))
#else
#define FITTED static const
#endif

#endif

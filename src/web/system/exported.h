#ifndef SVDIMG_WEB_SYSTEM_EXPORTED_H
#define SVDIMG_WEB_SYSTEM_EXPORTED_H

/* Declares a function that JavaScript calls. The linter reads it as native code. */
#ifdef __wasm__
#define EXPORTED(name) __attribute__((export_name(#name))) name
#else
#define EXPORTED(name) name
#endif

#endif

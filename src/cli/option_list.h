/* Every option, for options.h and options.c to expand: its OPTION_ name, its long name, its usual
 * line of help, and whichever other fields of option_spec it needs. */

OPTION(OUTPUT, "output", "a file, a folder, or - for standard output", .letter = 'o', TEXT("OUT"))
OPTION(RANK, "rank", "keep the first K layers", .letter = 'k', TAKES("K", count), PASSED(RANK))
OPTION(RANK_LIST, "rank", "the ranks to show, such as 1,5,20", .letter = 'k', TEXT("K,..."))
OPTION(ERROR, "error", "a relative error under this, such as 10% or 0.1", .letter = 'e',
       TAKES("SHARE", part), PASSED(ERROR))
OPTION(ENERGY, "energy", "the smallest rank that keeps this much energy", TAKES("SHARE", share),
       PASSED(ENERGY))
OPTION(PSNR, "psnr", "the smallest file with at least this PSNR", TAKES("DB", psnr), PASSED(PSNR))
OPTION(SIZE, "size", "the best file of at most this size, such as 200k", TAKES("BYTES", amount),
       PASSED(SIZE))
OPTION(QUALITY, "quality", "0 to 100, with no search (default 75)", TAKES("Q", quality),
       PASSED(QUALITY))
OPTION(LOSSLESS, "lossless", "keep every sample exactly", SWITCH, PASSED(LOSSLESS))
OPTION(MAX_ERROR, "max-error", "keep every sample within N of its value", TAKES("N", distance),
       PASSED(MAX_ERROR))
OPTION(LAYOUT, "layout", "whole or patch", TAKES("NAME", layout), PASSED(LAYOUT))
OPTION(STACK, "stack", "make one stack of a folder, or of all the files", SWITCH)
OPTION(FRAME, "frame", "only this frame of a stack, counted from 1", TAKES("N", count),
       PASSED(FRAME))
OPTION(FRAME_AXIS, "frame-axis", "an NPY's frames lie along the first or last axis",
       TAKES("WHICH", axis), PASSED(FRAME_AXIS))
OPTION(FORMAT, "format", "png, jpg, pnm, bmp, tif or npy (default: by OUT)", TAKES("NAME", format))
OPTION(FIT, "fit", "shrink to at most this on the longer side", TAKES("PIXELS", count), PASSED(FIT))
OPTION(GRAY, "gray", "turn the picture grey first", SWITCH)
OPTION(STRIP, "strip", "drop EXIF, XMP, IPTC and text; keep the profile", SWITCH)
OPTION(NOISE, "noise", "the noise's standard deviation, in 8-bit levels", TAKES("LEVELS", levels))
OPTION(COMPONENTS, "components", "keep this many components", TAKES("K", count))
OPTION(VARIANCE, "variance", "keep enough components to explain this much", TAKES("SHARE", share))
OPTION(STANDARDIZE, "standardize", "scale each feature to a variance of 1", SWITCH)
OPTION(NO_CENTER, "no-center", "do not subtract the mean", SWITCH)
OPTION(LABEL, "label", "a table's id or class, by name or number; repeatable", TEXT("COLUMN"))
OPTION(HEADER, "header", "a table's first row names its columns", SWITCH, PASSED(HEADER))
OPTION(NO_HEADER, "no-header", "a table's first row is data", .value = 0, PASSED(HEADER))
OPTION(DECIMAL, "decimal", "a table's decimal mark: point or comma", TAKES("MARK", decimal),
       PASSED(DECIMAL))
OPTION(RECURSIVE, "recursive", "walk folders, and mirror them under OUT", .letter = 'r', SWITCH)
OPTION(SKIP_EXISTING, "skip-existing", "pass over inputs whose own output exists", SWITCH)
OPTION(SKIP_IF_LARGER, "skip-if-larger", "write nothing larger than its input", SWITCH)
OPTION(COPY_REST, "copy-rest", "copy files of other kinds to OUT", SWITCH)
OPTION(MAX_WORK, "max-work", "limit on the decoder's multiplications, as 500G", TAKES("N", amount))

/* Every command takes the rest. */
OPTION(MAX_MEMORY, "max-memory", "limit on memory (default: the machine's)", TAKES("BYTES", amount))
OPTION(JSON, "json", "report in JSON, one line for each input", SWITCH)
OPTION(FORCE, "force", "replace existing files, though never an input", .letter = 'f', SWITCH)
OPTION(QUIET, "quiet", "no text report, notices or progress", .letter = 'q', SWITCH)
OPTION(THREADS, "threads", "use N threads (default: one for each core)", .letter = 'j',
       TAKES("N", count))
OPTION(HELP, "help", "show this help", .letter = 'h', SWITCH)
OPTION(VERSION, "version", "show the version", SWITCH)

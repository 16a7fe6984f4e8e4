/* The limits of control groups, on mock files in the kernel's forms. */
#include "unit/support.h"

#include "base/limits.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void put(const char *root, const char *name, const char *text)
{
    char path[512];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* `files` has names and contents in turn, and ends with NULL. */
static void expect(const char *membership, const char *const *files, double cores, double bytes)
{
    char root[] = "/tmp/svdimg-test-XXXXXX", list[64];
    assert_non_null(mkdtemp(root));
    if (membership)
        put(root, "membership", membership);
    for (; *files; files += 2)
        put(root, files[0], files[1]);
    snprintf(list, sizeof list, "%s/membership", root);
    group_limits limits = read_group_limits(list, root);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    assert_true(limits.cores == cores);
    assert_true(limits.bytes == bytes);
}

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void version_2_takes_the_least_of_a_group_and_those_above(void **state)
{
    (void)state;
    expect("0::/\n", FILES("cpu.max", "150000 100000\n", "memory.max", "536870912\n"), 1.5,
           1 << 29);
    expect("0::/a/b c\n",
           FILES("a/b c/cpu.max", "50000 100000\n", "a/b c/memory.max", "max\n", "a/cpu.max",
                 "400000 100000\n", "a/memory.max", "1000000\n", "other/memory.max", "5\n"),
           0.5, 1e6);
    expect("0::/a\n", FILES("a/cpu.max", "max 100000\n", "a/memory.max", "max\n"), INFINITY,
           INFINITY);
}

static void version_1_is_found_where_a_container_sees_only_its_own_group(void **state)
{
    (void)state;
    const char *membership = "9:pids:/docker/1f\n5:cpu,cpuacct:/docker/1f\n3:memory:/docker/1f\n";
    expect(membership,
           FILES("cpu,cpuacct/cpu.cfs_quota_us", "100000\n", "cpu,cpuacct/cpu.cfs_period_us",
                 "50000\n", "memory/memory.limit_in_bytes", "2000000\n"),
           2, 2e6);
    expect(membership,
           FILES("cpu,cpuacct/docker/1f/cpu.cfs_quota_us", "-1\n",
                 "cpu,cpuacct/docker/1f/cpu.cfs_period_us", "100000\n",
                 "memory/docker/1f/memory.limit_in_bytes", "3000000\n",
                 "memory/memory.limit_in_bytes", "9223372036854771712\n"),
           INFINITY, 3e6);
}

static void what_can_not_be_read_sets_no_limit(void **state)
{
    (void)state;
    expect(NULL, FILES("memory.max", "1000\n"), INFINITY, INFINITY);
    expect("\nnonsense\n1:\n0::/", FILES("memory.max", "", "cpu.max", "5\n"), INFINITY, INFINITY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_least_of_a_group_and_those_above),
        cmocka_unit_test(version_1_is_found_where_a_container_sees_only_its_own_group),
        cmocka_unit_test(what_can_not_be_read_sets_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

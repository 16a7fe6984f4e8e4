/* Tables as people save them, and the ones that must be refused. */
#include "support.h"

#include "base/buffer.h"
#include "base/random.h"
#include "base/sizes.h"

#include <stdio.h>

static svdimg_options *options;

static svdimg_status read_string(const char *text, svdimg_table *table)
{
    return svdimg_read_table_with(context, text, strlen(text), options, NULL, 0, NULL, table);
}

/* "names | label names | row / row", with each row's labels after its numbers. */
static void assert_reads_as(const char *text, const char *wanted)
{
    svdimg_table table;
    if (read_string(text, &table) != SVDIMG_OK)
        FAIL_TEST("%s: %s", text, svdimg_message(context));
    byte_buffer got = {0};
    for (size_t i = 0; table.has_header && i < table.columns; i++)
        buffer_printf(&got, "%s ", table.names[i]);
    buffer_text(&got, "|");
    for (size_t i = 0; table.has_header && i < table.label_columns; i++)
        buffer_printf(&got, " %s", table.label_names[i]);
    for (size_t row = 0; row < table.rows; row++) {
        buffer_text(&got, row ? " /" : " |");
        for (size_t i = 0; i < table.columns; i++)
            buffer_printf(&got, " %.15g", table.values[row * table.columns + i]);
        for (size_t i = 0; i < table.label_columns; i++)
            buffer_printf(&got, " <%s>", table.labels[row * table.label_columns + i]);
    }
    buffer_append(&got, "", 1);
    if (strcmp((const char *)got.data, wanted) != 0)
        FAIL_TEST("%s\nreads as %s", text, got.data);
    buffer_free(&got);
    svdimg_table_free(&table);
}

static void ways_of_saving_give_one_table(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "x,y,kind\n1.5,-2,a b\n3,4.25,c\n",
        "x,y,kind\r\n1.5,-2,a b\r\n3,4.25,c",
        "x,y,kind\r1.5,-2,a b\r3,4.25,c\r",
        "x,y,kind\r\r\n1.5,-2,a b\r\r\n3,4.25,c\r\r\n\x1a",
        "\ufeffx;y;kind\r\n1,5;-2;a b\r\n3;4,25;c\r\n",
        "x;y;kind\n1.5;-2;a b\n3;4.25;c\n",
        "sep=;\nx;y;kind\n1,5;\u22122;a b\n3;4,25;c\n",
        "x\ty\tkind\n1,5\t-2\ta b\n3\t4,25\tc\n",
        "x\t\ty\tkind\n1.5\t-2\t\t\ta b\n3\t4.25\tc\n",
        "x, y, kind\n1.5, -2, \"a b\"\n+3, 425e-2, c\n",
        "\"x\",\"y\",\"kind\"\n\"1,5\",\"-2\",\"a b\"\n\"3\",\"4,25\",\"c\"\n",
        "   x      y  kind\n 1.5     -2  a b\n   3   4.25  c\n",
        "x y kind\n1.5 -2 \"a b\"\n3 4.25 c\n",
        "x y kind\n1,5 -2,0 \"a b\"\n3,0 4,25 c\n",
        "| x | y | kind |\n|---|---|---|\n| 1.5 | -2 | a b |\n| 3 | 4.25 | c |\n",
        "Survey\n\nx,y,kind\n\n1.5,-2,a b\n,,\n3,4.25,c\n\n\n",
        "Survey,,,,\nYear,2024,,,\n,,,,\nx,y,kind,,\n1.5,-2,a b,,\n3,4.25,c,,\n,,,,\n",
        "Survey, second part\nx,y,kind\n1.5,-2,a b\n3,4.25,c\n\nSource: our own\n",
        "# a \"note, \"\nx,y,kind\n1.5,-2,a b\n#9,9,z\n# 1,2,z\n3,4.25,c\n# end\n",
        "## 1 2\n## x y kind\n1.5 -2 \"a b\"\n  # 5 6 z\n3 4.25 c\n",
        "#x,y,kind\n1.5,-2,a b\n3,4.25,c\n",
        "# x,y,kind\n1.5,-2,a b\n3,4.25,c\n",
        "x,y,kind\n-,-,\n1.5,2-,a b\n3,4.25,c\n",
        "```\nx,y,kind\n1.5,-2,a b\n3,4.25,c\n```\n",
        "x,y,kind\n1.5,-2,a b\n3,4.25,c\n4.5,2.25,Total:\n2.25,1.1,Mean\n",
        "+--+\n|x|y|kind|\n+--+\n|1.5|-2|a b|\n|3|4.25|c|\n+--+\n",
        "x,y,kind\n1.5,-2,a b\n3,4.25,c\n\nSource: our own, table 4\n",
        "x,y,kind\n[mg/l],(m^2),-\n1.5,-2,a b\n3,4.25,c\n",
        "x,y,kind\n\u00b0C,furlongs,\n1.5,-2,a b\n3,4.25,c\n",
        "x,y,kind\ncm,kg,\n1.5,-2,a b\n3,4.25,c\n",
        "x,y,kind\n1.5,-2,a b\nx,y,kind\n3,4.25,c\n",
        ",x,y,kind\n,1.5,-2,a b\n,3,4.25,c\n",
        "x,y,kind\n$1.50,(200%),a b\n$3.00,425%,c\n",
        "x,y,kind\n1.5D+00,-2.,a b\n3,4.25,c,\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_reads_as(texts[i], "x y | kind | 1.5 -2 <a b> / 3 4.25 <c>");
}

static void headers_are_told_from_rows(void **state)
{
    (void)state;
    assert_reads_as("3,0\n4,5\n", "| | 3 0 / 4 5");
    assert_reads_as("3 0\n4 5", "| | 3 0 / 4 5");
    assert_reads_as("7", "| | 7");
    assert_reads_as("x\n1.5\n2\n", "x | | 1.5 / 2");
    assert_reads_as("A matrix\n3,0,1\n4,5,1\n", "| | 3 0 1 / 4 5 1");
    assert_reads_as("0,1,2\n3,4,5\n", "| | 0 1 2 / 3 4 5");
    assert_reads_as("1,2,3\n4.5,5.5,6.5\n", "| | 1 2 3 / 4.5 5.5 6.5");
    assert_reads_as("a,1,2\nb,3,4\n", "| | 1 2 <a> / 3 4 <b>");
    assert_reads_as("0,1,2\n3.5,4.0,5.5\n", "0 1 2 | | 3.5 4 5.5");
    assert_reads_as(",0,1\n0,3,4\n1,5,6\n", "0 1 | column 1 | 3 4 <0> / 5 6 <1>");
    assert_reads_as(",x,y\n0,3,4\n1,5,6\n", "x y | column 1 | 3 4 <0> / 5 6 <1>");
    assert_reads_as("\"x\" \"y\"\n\"1\" 3 4\n\"2\" 5 6\n", "x y | column 1 | 3 4 <1> / 5 6 <2>");
    assert_reads_as("   x  y\n0  3  4\n1  5  6\n", "x y | column 1 | 3 4 <0> / 5 6 <1>");
    assert_reads_as("x y\n1 3 4\n2 5 6\n3 7 8\n4 9 0\n",
                    "x y | column 1 | 3 4 <1> / 5 6 <2> / 7 8 <3> / 9 0 <4>");
    assert_reads_as("My matrix\n1 3 4\n2 5 6\n", "| | 1 3 4 / 2 5 6");
    assert_reads_as("land,2019,2020\nA,3,4\nB,5,6\n", "2019 2020 | land | 3 4 <A> / 5 6 <B>");
    assert_reads_as("c,1990,2000,2015\np,5,3,1\nq,4,3,2\n",
                    "1990 2000 2015 | c | 5 3 1 <p> / 4 3 2 <q>");
    assert_reads_as("nm,400,410,420\np,.5,.3,.1\n", "400 410 420 | nm | 0.5 0.3 0.1 <p>");
    assert_reads_as("p,1990,2000\nq,1985,2011\n", "| | 1990 2000 <p> / 1985 2011 <q>");
    assert_reads_as("n,x\nUnits,furlongs\na,2\n", "x | n | 2 <a>");
    assert_reads_as("400nm,410nm\n1,2\n", "400nm 410nm | | 1 2");
    assert_reads_as("#,x\n1,3\n2,5\n", "# x | | 1 3 / 2 5");
}

static void labels_stay_as_they_are(void **state)
{
    (void)state;
    assert_reads_as("n,x\n#1,2\n#ff0,3\n", "x | n | 2 <#1> / 3 <#ff0>");
    assert_reads_as("n\tx\nSample 1\t2\nSample 2\t3\n", "x | n | 2 <Sample 1> / 3 <Sample 2>");
    assert_reads_as("n,x\n\"a,\"\"b\"\"\nc\",2\n,3\n", "x | n | 2 <a,\"b\"\nc> / 3 <>");
    assert_reads_as("n,x\n2024-01-02,2\n1.2.2024,3\n", "x | n | 2 <2024-01-02> / 3 <1.2.2024>");
    assert_reads_as("n,x\na,2\nTotal Recall,9\n", "x | n | 2 <a> / 9 <Total Recall>");
    assert_reads_as("A;B;1,5\nC;D;2,5\n", "| | 1.5 <A> <B> / 2.5 <C> <D>");
    assert_reads_as("A 1,5 2,5\nB 3,5 4,5\n", "| | 1.5 2.5 <A> / 3.5 4.5 <B>");
    assert_reads_as("x,n\n1,<=50K\n2,>50K\n", "x | n | 1 <<=50K> / 2 <>50K>");
    assert_reads_as("x,n\n1,3|4|5\n2,4|6|7\n", "x | n | 1 <3|4|5> / 2 <4|6|7>");
    assert_reads_as("n,x\nNA,2\nEU,3\n", "x | n | 2 <NA> / 3 <EU>");
}

static void other_numbers_settle_a_mark(void **state)
{
    (void)state;
    assert_reads_as("\"1,234\",2.5\n7,8\n", "| | 1234 2.5 / 7 8");
    assert_reads_as("1,234\t2,5\n7\t8\n", "| | 1.234 2.5 / 7 8");
    assert_reads_as("1.234;2,5\n1.234.567;1 000,5\n", "| | 1234 2.5 / 1234567 1000.5");
    assert_reads_as("1.234,2.345\n", "| | 1.234 2.345");
    assert_reads_as("1,234;2,345\n", "| | 1.234 2.345");
    assert_reads_as("1'234.5;\"12,34,567.5\"\n", "| | 1234.5 1234567.5");
}

static void totals_are_left_out(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "n,x,y\na,1,2\nb,3,5\nc,5,2\nAll,9,9\n",
        "n,x,y\na,1,2\nb,3,5\nc,5,2\nAll,3,3\n",
        "n,x,y\na,1,2\nb,3,5\nc,5,2\n,9,9\n",
        "n,x,y\na,1,2\nb,3,5\nc,5,2\n\u03a3,9,9\n",
        "n,x,y\na,1,2\nb,3,5\nc,5,2\nNorth total,9,9\nGrand Total,9,9\nSD,2,1.7\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_reads_as(texts[i], "x y | n | 1 2 <a> / 3 5 <b> / 5 2 <c>");
    assert_reads_as("n,x,y\na,1,2\nb,3,5\nc,4,7\n", "x y | n | 1 2 <a> / 3 5 <b> / 4 7 <c>");
}

static void options_settle_what_is_in_doubt(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        svdimg_option option;
        double value;
        const char *wanted;
    } cases[] = {
        {"w\n5,1\n4,9\n", SVDIMG_OPTION_DECIMAL, ',', "w | | 5.1 / 4.9"},
        {"A matrix\n5,1\n4,9\n", SVDIMG_OPTION_DECIMAL, '.', "| | 5 1 / 4 9"},
        {"w\n1,200\n950\n3,400\n", SVDIMG_OPTION_DECIMAL, '.', "w | | 1200 / 950 / 3400"},
        {"w\n1,200\n3,400\n", SVDIMG_OPTION_DECIMAL, '.', "w | | 1200 / 3400"},
        {"a;b\n1,234;1\n950;2\n", SVDIMG_OPTION_DECIMAL, '.', "a b | | 1234 1 / 950 2"},
        {"a;b\n1,234;1\n950;2\n", SVDIMG_OPTION_DECIMAL, ',', "a b | | 1.234 1 / 950 2"},
        {"a\tb\n1.234\t1\n950\t2\n", SVDIMG_OPTION_DECIMAL, ',', "a b | | 1234 1 / 950 2"},
        {"1990,2015\n1,2\n", SVDIMG_OPTION_HEADER, 1, "1990 2015 | | 1 2"},
        {"1990,2015\n1,2\n", SVDIMG_OPTION_HEADER, 0, "| | 1990 2015 / 1 2"},
        {"c,2015,1990,2000\np,1,2,5\n", SVDIMG_OPTION_HEADER, 1, "2015 1990 2000 | c | 1 2 5 <p>"},
        {"day,1,2,3\np,1,2,5\n", SVDIMG_OPTION_HEADER, 1, "1 2 3 | day | 1 2 5 <p>"},
        {"mg,0.1,1,10\np,1,2,5\n", SVDIMG_OPTION_HEADER, 1, "0.1 1 10 | mg | 1 2 5 <p>"},
        {"<18,>65\n1,2\n", SVDIMG_OPTION_HEADER, 1, "<18 >65 | | 1 2"},
        {"mg,1,5\na,.2,.3\nb,.1,.4\nc,.3,.3\n", SVDIMG_OPTION_HEADER, 1,
         "1 5 | mg | 0.2 0.3 <a> / 0.1 0.4 <b> / 0.3 0.3 <c>"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        svdimg_table table;
        assert_refused(read_string(cases[i].text, &table), SVDIMG_DAMAGED,
                       cases[i].option == SVDIMG_OPTION_HEADER ? "--header" : "--decimal");
        options = svdimg_options_create();
        assert_ok(svdimg_options_set(options, cases[i].option, cases[i].value));
        assert_reads_as(cases[i].text, cases[i].wanted);
        assert_ok(svdimg_options_set(options, cases[i].option, 7));
        assert_refused(read_string(cases[i].text, &table), SVDIMG_BAD_ARGUMENT, "must be");
        svdimg_options_free(options);
        options = NULL;
    }
}

static void bad_cells_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"x,y\n1,2\n3,\n5,6\n", "row 3, column 2 (y): the cell is empty"},
        {"x,y\n1,2\n\n3,abc\n5,6\n", "row 4, column 2 (y): \"abc\" is not a number"},
        {"n,x,y\na,bad,odd\nb,1,2\nc,3,4\n", "row 2, column 2 (x): \"bad\""},
        {"1,abc\n3,4\n5,6\n", "row 1, column 2: \"abc\""},
        {"x,y\nNaN,NaN\n3,4\n", "row 2, column 1 (x): \"NaN\" is not a finite"},
        {"x,y\n1,2\n3,-inf\n", "\"-inf\" is not a finite"},
        {"x,y\n1,2\n3,1e999\n", "\"1e999\" is not a finite"},
        {"x,y\n1,2\n#N/A,4\n", "row 3, column 1 (x): \"#N/A\""},
        {"n,x,y\na,,\nb,1,2\nc,3,4\n", "row 2, column 2 (x): the cell is empty"},
        {"n,x,y\nb,1,2\nc,3,4\nd e,,\n", "row 4, column 2 (x): the cell is empty"},
        {"x,y\n\"1,234\",2\n3,4\n", "row 2, column 1 (x): \"1,234\" is ambiguous"},
        {"x;y\n1.234;2\n3;4\n", "\"1.234\" is ambiguous"},
        {"x;y\n1,5;2\n2,5;2\n3.5;4\n", "row 4, column 1 (x): \"3.5\" has another decimal mark"},
        {"x,y\n<0.1,<0.1\n1,2\n3,1\n", "row 2, column 1 (x): \"<0.1\" is not a number"},
        {"<0.1,<0.1\n1,2\n3,1\n", "row 1, column 1: \"<0.1\""},
        {"x,y\n< LOD,< LOD\n1,2\n3,1\n", "row 2, column 1 (x): \"< LOD\""},
        {"x,y\nBDL,trace\n1,2\n3,1\n", "row 2, column 1 (x): \"BDL\""},
        {"x,y\n1,2\n3,1\nnot taken,not taken\n", "row 4, column 1 (x): \"not taken\""},
        {"x,y\nbroken,lost\n1,2\n3,1\n", "row 2, column 1 (x): \"broken\""},
        {"n,x,y\n,[x],(blank)\na,1,2\nb,3,1\n", "row 2, column 2 (x): \"[x]\""},
        {"x,y\nn/r,n/m\n1,2\n3,1\n", "row 2, column 1 (x): \"n/r\""},
        {"a  ...  z\n1  ...  2\n3  ...  4\n", "row 2, column 2 (...): \"...\""},
        {"n,x,y,All\na,1,2,3\nb,3,5,8\nAll,4,7,11\n", "--label 'All'"},
        {"n,x,y,Grand Total\na,1,2,3\nb,3,5,8\n", "--label 'Grand Total'"},
        {"x,y\nND,ND\n1,2\n3,1\n", "row 2, column 1 (x): \"ND\""},
        {"x,y\n<1,2\n<1,3\n4,5\n", "row 2, column 1 (x): \"<1\""},
        {"x,y\n12%,1\n15,3\n", "row 3, column 1 (x): \"15\" differs"},
        {"x,y\n$12,1\n\u20ac15,3\n", "row 3, column 1 (x): \"\u20ac15\" differs"},
        {"x,y\n1,2\n0x10,3\n", "\"0x10\" is not a number"},
        {"n,x\na,2\nb,3\nAll,2.8\n", "the row \"All\" is not the sum or mean"},
        {"n,x,y\na,1,2\nb,3,5\nTotal,4,7\nc,5,2\n", "after the first 2 is their total"},
        {"n,x,y\na,1,2\nb,3,5\n,4,7\nc,5,2\n", "delete the subtotals"},
        {"g,n,x\nN,a,1\nN,b,3\nN,N total,4\nS,c,2\n", "delete the subtotals"},
        {"n,x\na,1\nb,3\nTotal,4\nMax,2\nAl,2\n", "delete the subtotals"},
        {"n,x\nTotal,5\na,2\nb,3\n", "the row \"Total\""},
        {"n,x\na,2\nb", "row 3, column 2 (x): the cell is missing"},
        {"x,y\n1,2\n3\n5,6\n", "row 3, column 2 (y): the cell is missing"},
        {"x,y\n1,2\n3,4,9\n5,6\n", "row 3, column 3: \"9\" is one too many"},
        {"x,y\n1,2\n3,4,9\n", "row 3, column 3: \"9\" is one too many"},
        {"1,2\n3,4,5\n6,7,8\n", "row 1, column 3"},
        {"1 2\n3 4 5\n6 7 8\n", "row 1, column 3"},
        {"x,y\n1,5,2,5\n3,5,4,5\n", "row 1, column 3"},
        {"1,5;2,5\n1,5;2,5;3\n1,5;2,5\n", "row 2, column 3"},
        {"x,n\n1,a\n2,\"b\n3,c\n", "row 3, column 2 (n)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        svdimg_table table;
        if (read_string(cases[i][0], &table) != SVDIMG_DAMAGED ||
            !strstr(svdimg_message(context), cases[i][1]))
            FAIL_TEST("%s\ngives %s", cases[i][0],
                      table.rows ? "a table" : svdimg_message(context));
        assert_null(table.values);
    }
}

static void other_data_is_unrecognised(void **state)
{
    (void)state;
    svdimg_table table;
    assert_refused(read_string("PK\3\4 1,2\n", &table), SVDIMG_UNRECOGNISED, "not text");
    assert_refused(read_string("Dear all,\nhello\n", &table), SVDIMG_UNRECOGNISED, "numbers");
    assert_refused(svdimg_read_table(context, NULL, 0, &table), SVDIMG_UNRECOGNISED, "numbers");
}

static void utf16_is_read(void **state)
{
    (void)state;
    static const char text[] = "\xff\xfe\xe9\0\t\0y\0\n\0"
                               "1\0\t\0"
                               "2\0";
    svdimg_table table;
    assert_ok(svdimg_read_table(context, text, sizeof text - 1, &table));
    assert_string_equal(table.names[0], "\u00e9");
    assert_true(table.values[1] == 2);
    svdimg_table_free(&table);
}

/* Over a megabyte, so that it is read in pieces; some labels span lines. */
static void long_tables_equal_strtod(void **state)
{
    (void)state;
    enum { ROWS = 12000, COLUMNS = 4 };
    static double wanted[ROWS * COLUMNS];
    for (int spanning = 0; spanning < 2; spanning++) {
        byte_buffer text = {0};
        uint64_t seed = 7;
        for (int i = 0; i < ROWS * COLUMNS; i++) {
            char cell[64];
            double value = (random_uniform(&seed) - 0.5) * pow(10, random_uniform(&seed) * 70 - 35);
            snprintf(cell, sizeof cell, i % 2 ? "%.*e" : "%.*g", 12 + i % 11, value);
            wanted[i] = strtod(cell, NULL);
            buffer_printf(&text, "%s,", cell);
            if (i % COLUMNS == COLUMNS - 1)
                buffer_printf(&text, spanning ? "\"r\n\n\n%d\"\n" : "r%d\n\n", i / COLUMNS);
        }
        svdimg_table table;
        assert_ok(svdimg_read_table(context, text.data, text.size, &table));
        assert_int_equal(table.rows, ROWS);
        assert_memory_equal(table.values, wanted, sizeof wanted);
        assert_string_equal(table.labels[ROWS - 1], spanning ? "r\n\n\n11999" : "r11999");
        svdimg_table_free(&table);
        buffer_text(&text, "1,2,x,4,r\n");
        assert_refused(svdimg_read_table(context, text.data, text.size, &table), SVDIMG_DAMAGED,
                       spanning ? "row 48001, column 3" : "row 24001, column 3");
        buffer_free(&text);
    }
}

static svdimg_status read_and_free(svdimg_context *own, void *text)
{
    svdimg_table table;
    svdimg_status status = svdimg_read_table(own, text, strlen(text), &table);
    if (status == SVDIMG_OK)
        assert_int_equal(table.rows * table.columns, 6);
    svdimg_table_free(&table);
    return status;
}

static void failed_allocations_are_survived(void **state)
{
    (void)state;
    assert_survives_failed_allocations(read_and_free, "T\nx,y,z,n\n1,2,3,\"a\"\n4,5,6,b\n\nEnd\n");
    assert_survives_failed_allocations(read_and_free, "# x y z\n0 1 2\n3 4 5\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ways_of_saving_give_one_table),
        cmocka_unit_test(headers_are_told_from_rows),
        cmocka_unit_test(labels_stay_as_they_are),
        cmocka_unit_test(other_numbers_settle_a_mark),
        cmocka_unit_test(totals_are_left_out),
        cmocka_unit_test(options_settle_what_is_in_doubt),
        cmocka_unit_test(bad_cells_are_named),
        cmocka_unit_test(other_data_is_unrecognised),
        cmocka_unit_test(utf16_is_read),
        cmocka_unit_test(long_tables_equal_strtod),
        cmocka_unit_test(failed_allocations_are_survived),
    };
    return RUN_TESTS(tests);
}

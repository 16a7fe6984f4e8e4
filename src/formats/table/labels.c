#include "formats/table/labels.h"

#include "base/context.h"

#include <stdlib.h>
#include <string.h>

static svdimg_status take_column(svdimg_context *context, const char *wanted, table_plan *plan)
{
    bool named = false;
    for (size_t i = 0; i < plan->width; i++) {
        if (strcmp(plan_name(plan, i), wanted) == 0) {
            plan_make_label(plan, i);
            named = true;
        }
    }
    if (named)
        return SVDIMG_OK;
    size_t place = wanted[strspn(wanted, "0123456789")] ? 0 : strtoul(wanted, NULL, 10);
    if (place < 1 || place > plan->width)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "it has no column \"%.80s\" to take as labels; give %sa number from 1 to %zu",
                    wanted, plan->header.data ? "a name as the header spells it, or " : "",
                    plan->width);
    plan_make_label(plan, place - 1);
    return SVDIMG_OK;
}

svdimg_status plan_labels(svdimg_context *context, label_choice labels, table_plan *plan)
{
    for (size_t i = 0; i < labels.count; i++)
        TRY(take_column(context, labels.columns[i], plan));
    if (plan->number_columns == 0)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "no column of numbers is left; take fewer of them as labels");
    return SVDIMG_OK;
}

/* Prints failures and totals. */
#include "report.h"

#include "allocate.h"

static phrase op_title(const op_case *call) {
    phrase title;
    if (call->numbered) {
        snprintf(title.text, sizeof title.text, "%s (%s %d)", call->op, call->kind, call->number);
    } else {
        snprintf(title.text, sizeof title.text, "%s", call->op);
    }
    return title;
}

static void show_failure(place where, const op_case *call, const findings *list) {
    printf("FAIL %s:%d: %s%s%s\n", where.file, where.line, op_title(call).text,
           list->run != NULL ? ", " : "", list->run != NULL ? list->run : "");
    for (int index = 0; index < list->count && index < FINDINGS_SHOWN; index++) {
        printf("    %s\n", list->lines[index]);
    }
    if (list->count > FINDINGS_SHOWN) {
        printf("    and %lld more\n", list->count - FINDINGS_SHOWN);
    }
    fflush(stdout);
}

static int count_of(json_t *tally, const char *key) {
    return (int)json_integer_value(json_object_get(tally, key));
}

static void add_one(json_t *tally, const char *key) {
    json_object_set_new(tally, key, json_integer(count_of(tally, key) + 1));
}

static void add_to_summary(json_t *by_op, place where, const op_case *call, const findings *list) {
    phrase title = op_title(call);
    json_t *tally = json_object_get(by_op, title.text);
    if (tally == NULL) {
        tally = allocated(json_object());
        json_object_set_new_nocheck(by_op, title.text, tally);
    }
    add_one(tally, "cases");
    if (list->count == 0) {
        return;
    }
    if (count_of(tally, "failed") == 0) {
        char first[2 * FINDING_SIZE];
        snprintf(first, sizeof first, "%s:%d: %s%s%s", where.file, where.line,
                 list->run != NULL ? list->run : "", list->run != NULL ? ": " : "", list->lines[0]);
        json_object_set_new(tally, "first", json_string_nocheck(first));
    }
    add_one(tally, "failed");
}

void report_case(report *results, place where, const op_case *call, const findings *list) {
    results->passed += list->count == 0;
    results->failed += list->count > 0;
    if (results->by_op != NULL) {
        add_to_summary(results->by_op, where, call, list);
    } else if (list->count > 0) {
        show_failure(where, call, list);
    }
}

void report_unseeded(report *results, const op_case *call) {
    printf("FAIL %s: no case could check it\n", op_title(call).text);
    results->failed++;
}

void report_totals(const report *results) {
    const char *title = NULL;
    json_t *tally = NULL;
    json_object_foreach(results->by_op, title, tally) {
        if (count_of(tally, "failed") > 0) {
            printf("FAIL %s: %d of %d, first %s\n", title, count_of(tally, "failed"),
                   count_of(tally, "cases"), json_string_value(json_object_get(tally, "first")));
        }
    }
    if (results->left_out > 0) {
        printf("%d left out, whose op or type does not exist\n", results->left_out);
    }
    if (results->corrected > 0) {
        printf("%d checked against known differences\n", results->corrected);
    }
    printf("%d passed, %d failed\n", results->passed, results->failed);
}

// The checks that nd4c-optest derives from a seed must each find a fault of their kind.
#include <gtest/gtest.h>
#include <jansson.h>

#include <string>

extern "C" {
#include "cli/optest/damaged.h"
#include "cli/optest/gradients.h"
#include "cli/optest/narrow.h"

extern const nd_op faulty_gradient, faulty_rounding, faulty_error, faulty_crash;
}

namespace {

using testing::IsSubstring;

// The first finding from a seed with these keys.
std::string finding(decltype(check_narrow) check, const nd_op &op, const std::string &keys) {
    json_t *object = json_loads((R"({"op": "", "seeds": [], )" + keys + "}").c_str(), 0, nullptr);
    op_case seed;
    findings list{};
    EXPECT_TRUE(case_parse(object, &seed, &list) && check(&seed, &op, &list));
    case_free(&seed);
    json_decref(object);
    return list.lines[0];
}

bool check_unrecorded(const op_case *seed, const nd_op *op, findings *list) {
    return check_damaged(seed, op, nullptr, list);
}

TEST(DerivedChecks, FindAGradientThatIsSlightlyWrong) {
    EXPECT_PRED_FORMAT2(IsSubstring, "output 0 gives a slope of",
                        finding(check_gradients, faulty_gradient, R"("in": [[5], [5]])"));
}

TEST(DerivedChecks, FindStepsThatAreRoundedOneByOne) {
    EXPECT_PRED_FORMAT2(IsSubstring, "output 0 at",
                        finding(check_narrow, faulty_rounding, R"("in": [[5]])"));
}

TEST(DerivedChecks, FindAnErrorWithoutTheOpsName) {
    EXPECT_PRED_FORMAT2(IsSubstring, "integer 0 as -9223372036854775808: the error does not start",
                        finding(check_unrecorded, faulty_error, R"("in": [[5]], "i": [0])"));
}

TEST(DerivedChecksDeathTest, NameTheCallThatCrashes) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_DEATH(finding(check_unrecorded, faulty_crash, R"("in": [[5]], "i": [3])"),
                 "a crash in trusting with integer 0 as -1");
}

} // namespace

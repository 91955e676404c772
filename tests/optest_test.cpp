// The parts of nd4c-optest that only a faulty op would set off from the command line.
#include <gtest/gtest.h>
#include <jansson.h>

#include <cmath>
#include <string>
#include <vector>

extern "C" {
#include "cli/optest/factors.h"
#include "cli/optest/operand.h"
}

namespace {

using testing::IsSubstring;

std::string array(const std::string &shape, const std::string &values) {
    return R"({"dtype": "float64", "shape": [)" + shape + R"(], "values": [)" + values + "]}";
}

class Case {
  public:
    Case(const std::string &op, const std::string &input, const std::string &outputs) {
        std::string text =
            R"({"op": ")" + op + R"(", "in": [)" + input + R"(], "out": [)" + outputs + "]}";
        object = json_loads(text.c_str(), 0, nullptr);
        findings damage{};
        EXPECT_TRUE(case_parse(object, &call, &damage)) << damage.lines[0];
    }
    Case(const Case &) = delete;
    ~Case() {
        case_free(&call);
        json_decref(object);
    }

    // The first thing that is wrong with the outputs of `other` as factors of this case's input.
    std::string judge(const Case &other) const {
        findings list{};
        bool right = factor_check_for(&call)(&call, other.call.outputs, &list);
        EXPECT_EQ(right, list.count == 0);
        return list.lines[0];
    }

    json_t *object;
    op_case call;
};

Case qr(const std::string &q, const std::string &r) {
    return {"qr", array("2,2", "3,1,4,2"), array("2,2", q) + "," + array("2,2", r)};
}

TEST(OptestFactors, QrMayDifferInSignsOnly) {
    Case recorded = qr("0.6,-0.8,0.8,0.6", "5,2.2,0,0.4");
    EXPECT_EQ(recorded.judge(qr("-0.6,-0.8,-0.8,0.6", "-5,-2.2,0,0.4")), "");
    EXPECT_PRED_FORMAT2(IsSubstring, "Q R", recorded.judge(qr("1,0,0,1", "5,2.2,0,0.4")));
    EXPECT_PRED_FORMAT2(IsSubstring, "Q^T Q", recorded.judge(qr("3,1,4,2", "1,0,0,1")));
    EXPECT_PRED_FORMAT2(IsSubstring, "R at [1,0]", recorded.judge(qr("1,0,0,1", "3,1,4,2")));
}

Case svd(const std::string &s, const std::string &u, const std::string &v) {
    return {"svd", array("2,2", "0,2,3,0"),
            array("2", s) + "," + array("2,2", u) + "," + array("2,2", v)};
}

TEST(OptestFactors, SvdKeepsItsValuesAndOrthonormalVectors) {
    Case recorded = svd("3,2", "0,1,1,0", "1,0,0,1");
    EXPECT_EQ(recorded.judge(svd("3,2", "0,1,-1,0", "-1,0,0,1")), "");
    EXPECT_PRED_FORMAT2(IsSubstring, "diag(s)", recorded.judge(svd("3,2", "0,1,-1,0", "1,0,0,1")));
    EXPECT_PRED_FORMAT2(IsSubstring, "output 0", recorded.judge(svd("2,3", "1,0,0,1", "0,1,1,0")));
    EXPECT_PRED_FORMAT2(IsSubstring, "U^T U", recorded.judge(svd("3,2", "0,2,2,0", "0.5,0,0,0.5")));
}

// A matrix with the eigenvalues 12i and -12i, and the eigenvectors (0.6, -0.8i) and (0.6, 0.8i).
Case eig(const std::string &values, const std::string &vectors) {
    return {"eig", array("2,2", "0,-9,16,0"), array("2,2", values) + "," + array("2,2,2", vectors)};
}

TEST(OptestFactors, EigenpairsMayComeInAnyOrder) {
    Case recorded = eig("0,12,0,-12", "0.6,0,0.6,0,0,-0.8,0,0.8");
    EXPECT_EQ(recorded.judge(eig("0,-12,0,12", "0.6,0,0.6,0,0,0.8,0,-0.8")), "");
    EXPECT_PRED_FORMAT2(IsSubstring, "A v",
                        recorded.judge(eig("0,-12,0,12", "0.6,0,0.6,0,0,-0.8,0,0.8")));
    EXPECT_PRED_FORMAT2(IsSubstring, "lacks the eigenvalue 0-12i",
                        recorded.judge(eig("0,12,0,12", "0.6,0,0.6,0,0,-0.8,0,-0.8")));
    EXPECT_PRED_FORMAT2(IsSubstring, "norms",
                        recorded.judge(eig("0,12,0,-12", "3,0,3,0,0,-4,0,4")));
}

TEST(OptestOperand, ViewsHoldTheValuesAndShowAStrayWrite) {
    Case source("add", array("2,3", "1,2,3,4,5,6"), "");
    for (layout kind : {LAYOUT_PADDED, LAYOUT_STRIDED, LAYOUT_REVERSED}) {
        operand made;
        ASSERT_EQ(operand_create(&source.call.inputs[0], kind, &made), ND_OK);
        std::vector<double> values(6);
        ASSERT_EQ(nd_array_read(made.array, values.data(), 6 * sizeof(double)), ND_OK);
        EXPECT_EQ(values, (std::vector<double>{1, 2, 3, 4, 5, 6}));

        int64_t strays = -1;
        ASSERT_EQ(operand_count_strays(&made, &strays), ND_OK);
        EXPECT_EQ(strays, 0);
        nd_array *outside = nullptr;
        ASSERT_EQ(nd_array_view(made.base, 0, nullptr, nullptr, 0, &outside), ND_OK);
        ASSERT_EQ(nd_array_write(outside, values.data(), sizeof(double)), ND_OK);
        ASSERT_EQ(operand_count_strays(&made, &strays), ND_OK);
        EXPECT_EQ(strays, 1);
        nd_array_free(outside);
        operand_free(&made);
    }
}

struct Narrow {
    nd_dtype dtype;
    uint16_t bits;

    tensor view() {
        return {.dtype = dtype, .count = 1, .data = reinterpret_cast<unsigned char *>(&bits)};
    }
    static uint16_t encode(nd_dtype dtype, double value) {
        Narrow number{dtype, 0};
        tensor one = number.view();
        tensor_set_real(&one, 0, value);
        return number.bits;
    }
};

TEST(OptestTensor, NarrowFloatsRoundToNearestEven) {
    EXPECT_EQ(Narrow::encode(ND_FLOAT16, 2049), 0x6800);
    EXPECT_EQ(Narrow::encode(ND_FLOAT16, 2051), 0x6802);
    EXPECT_EQ(Narrow::encode(ND_FLOAT16, 65519), 0x7BFF);
    EXPECT_EQ(Narrow::encode(ND_FLOAT16, -65520), 0xFC00);
    EXPECT_EQ(Narrow::encode(ND_FLOAT16, 0x1p-24), 0x0001);
    EXPECT_EQ(Narrow::encode(ND_BFLOAT16, 257), 0x4380);
    EXPECT_EQ(Narrow::encode(ND_BFLOAT16, NAN), 0x7FC0);
}

TEST(OptestTensor, EveryNarrowFloatSurvivesARoundTrip) {
    for (nd_dtype dtype : {ND_FLOAT16, ND_BFLOAT16}) {
        for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
            Narrow number{dtype, static_cast<uint16_t>(bits)};
            tensor one = number.view();
            double value = tensor_real(&one, 0);
            ASSERT_TRUE(std::isnan(value) || Narrow::encode(dtype, value) == bits) << bits;
        }
    }
}

} // namespace

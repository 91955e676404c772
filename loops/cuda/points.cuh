/* What every walk shares: the kernel's parameters, and access to the points that a thread holds.
 *
 * A thread holds ND_GROUPS groups of ND_VECTOR neighbours along the last axis. The program takes
 * each step for all of these lanes before the next step, so their loads are in flight together.
 * source.c defines the ND_ settings used here, and writes nd_program(). */
#ifndef ND_LOOPS_CUDA_POINTS_CUH
#define ND_LOOPS_CUDA_POINTS_CUH

#include "loops/formulas/instances.h"

#if ND_WIDE
typedef uint64_t nd_count;
typedef int64_t nd_offset;
#else
typedef uint32_t nd_count;
typedef int32_t nd_offset;
#endif

constexpr int lane_count = ND_GROUPS * ND_VECTOR;

union nd_word {
    uint64_t uint64;
    int64_t int64;
    int32_t int32;
    double float64;
    float float32;
    void *data;
};

struct nd_axis {
    uint64_t size;
    uint32_t multiplier; /* with `shift`, divides a number below 2^31 by `size` */
    uint32_t shift;
    int64_t strides[ND_OPERANDS];
};

/* run.c fills this word by word. */
struct nd_parameters {
    uint64_t kept_count; /* all points of a map, or the outputs of a reduction */
    uint64_t reduced_count;
    uint64_t team; /* the threads of a block that share an output */
    void *partials;
    uint32_t
        *arrivals; /* for each column of the grid; null if a second launch folds the partials */
    nd_word operands[ND_OPERANDS]; /* an address, or the start of an index */
#if ND_CONSTANTS > 0
    nd_word constants[ND_CONSTANTS];
#endif
    nd_axis axes[ND_RANK];
};

template <class Value> struct nd_lanes { Value at[lane_count]; };

template <class Element> struct alignas(sizeof(Element) * ND_VECTOR) nd_vector {
    Element at[ND_VECTOR];
};

/* Where a point lies in each operand. Unsigned, since points beyond the end may wrap. */
struct nd_place {
    nd_count offsets[ND_OPERANDS];
};

struct nd_points {
    const nd_parameters &parameters;
    nd_place places[ND_GROUPS];
    bool live[ND_GROUPS];
};

ND_INLINE nd_place nd_move(nd_place place, const nd_axis &axis, nd_count steps) {
#pragma unroll
    for (int operand = 0; operand < ND_OPERANDS; operand++) {
        place.offsets[operand] += steps * (nd_count)axis.strides[operand];
    }
    return place;
}

ND_INLINE nd_count nd_quotient(nd_count index, const nd_axis &axis) {
#if ND_WIDE
    return index / axis.size;
#else
    return (__umulhi(index, axis.multiplier) + index) >> axis.shift;
#endif
}

/* Moves a place on to point `index`, counted in c order over the axes [first, end). */
template <int first, int end>
ND_INLINE nd_place nd_locate(const nd_parameters &parameters, nd_place place, nd_count index) {
#pragma unroll
    for (int position = end - 1; position >= first; position--) {
        const nd_axis &axis = parameters.axes[position];
        nd_count quotient = position == first ? 0 : nd_quotient(index, axis);
        place = nd_move(place, axis, index - quotient * (nd_count)axis.size);
        index = quotient;
    }
    return place;
}

template <auto function, class... Values>
ND_INLINE auto nd_each(const nd_lanes<Values> &...values) {
    nd_lanes<decltype(function(values.at[0]...))> results;
#pragma unroll
    for (int lane = 0; lane < lane_count; lane++) {
        results.at[lane] = function(values.at[lane]...);
    }
    return results;
}

template <class Value> ND_INLINE nd_lanes<Value> nd_repeat(Value value) {
    nd_lanes<Value> results;
#pragma unroll
    for (int lane = 0; lane < lane_count; lane++) {
        results.at[lane] = value;
    }
    return results;
}

template <int operand> ND_INLINE nd_offset nd_lane_offset(const nd_points &points, int lane) {
    const nd_axis &last = points.parameters.axes[ND_VECTOR_AXIS];
    return (nd_offset)nd_move(points.places[lane / ND_VECTOR], last, lane % ND_VECTOR)
        .offsets[operand];
}

template <int operand, class Element>
ND_INLINE Element *nd_address(const nd_points &points, int lane) {
    return (Element *)points.parameters.operands[operand].data +
           nd_lane_offset<operand>(points, lane);
}

/* Where ND_VECTOR is above 1, an operand is either aligned and contiguous, or in ND_REPEATED. */
template <int operand, class Element> ND_INLINE nd_lanes<Element> nd_load(const nd_points &points) {
    constexpr bool repeated = (ND_REPEATED >> operand) & 1;
    nd_vector<Element> vectors[ND_GROUPS] = {};
#pragma unroll
    for (int group = 0; group < ND_GROUPS; group++) {
        const Element *address = nd_address<operand, Element>(points, group * ND_VECTOR);
        if (points.live[group] && repeated) {
            vectors[group].at[0] = *address;
        } else if (points.live[group]) {
            vectors[group] = *(const nd_vector<Element> *)address;
        }
    }
    nd_lanes<Element> elements;
#pragma unroll
    for (int lane = 0; lane < lane_count; lane++) {
        elements.at[lane] = vectors[lane / ND_VECTOR].at[repeated ? 0 : lane % ND_VECTOR];
    }
    return elements;
}

template <int operand, class Element>
ND_INLINE void nd_store(const nd_points &points, const nd_lanes<Element> &elements) {
#pragma unroll
    for (int group = 0; group < ND_GROUPS; group++) {
        nd_vector<Element> vector;
#pragma unroll
        for (int i = 0; i < ND_VECTOR; i++) {
            vector.at[i] = elements.at[group * ND_VECTOR + i];
        }
        if (points.live[group]) {
            *(nd_vector<Element> *)nd_address<operand, Element>(points, group * ND_VECTOR) = vector;
        }
    }
}

/* Where whole rows are gathered, a group's elements are often one vector. */
template <int operand, class Element>
ND_INLINE nd_lanes<Element> nd_fetch(const nd_points &points, const nd_lanes<int64_t> &distances) {
    nd_lanes<Element> elements = {};
#pragma unroll
    for (int first = 0; first < lane_count; first += ND_VECTOR) {
        const Element *address = nd_address<operand, Element>(points, first) + distances.at[first];
        bool is_vector = ND_VECTOR > 1 && sizeof(nd_vector<Element>) <= 16 &&
                         points.parameters.axes[ND_VECTOR_AXIS].strides[operand] == 1 &&
                         (uint64_t)address % sizeof(nd_vector<Element>) == 0;
#pragma unroll
        for (int lane = first; lane < first + ND_VECTOR; lane++) {
            is_vector &= distances.at[lane] == distances.at[first];
        }
        nd_vector<Element> vector = {};
        if (points.live[first / ND_VECTOR] && is_vector) {
            vector = *(const nd_vector<Element> *)address;
        } else if (points.live[first / ND_VECTOR]) {
#pragma unroll
            for (int i = 0; i < ND_VECTOR; i++) {
                vector.at[i] =
                    nd_address<operand, Element>(points, first + i)[distances.at[first + i]];
            }
        }
#pragma unroll
        for (int i = 0; i < ND_VECTOR; i++) {
            elements.at[first + i] = vector.at[i];
        }
    }
    return elements;
}

template <int operand> ND_INLINE nd_lanes<int64_t> nd_index(const nd_points &points) {
    nd_lanes<int64_t> indices;
#pragma unroll
    for (int lane = 0; lane < lane_count; lane++) {
        indices.at[lane] =
            points.parameters.operands[operand].int64 + nd_lane_offset<operand>(points, lane);
    }
    return indices;
}

#endif

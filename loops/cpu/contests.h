/* The strips that find where an extreme lies. Part of strips.c. A NaN beats every number, and of
 * equals the first stays. */

/* Spelled as a function so that no compiler warns of it for integers. */
#define IS_NUMBER(type, x) (nd_equal_##type(x, x) != 0)

#define CONTEST_STRIPS(reducer, formula, dtype, type, no_better)                      \
    static void formula##_challenge_##type(int count, void *leaders, int32_t *places, \
                                           const void *values, int32_t place) {       \
        _Pragma("omp simd") for (int i = 0; i < count; i++) {                         \
            nd_##type leader = ((nd_##type *)leaders)[i];                             \
            nd_##type value = ((const nd_##type *)values)[i];                         \
            int wins = !(value no_better leader)&IS_NUMBER(type, leader);             \
            ((nd_##type *)leaders)[i] = nd_##formula##_##type(leader, value);         \
            places[i] ^= (places[i] ^ place) & -wins;                                 \
        }                                                                             \
    }

#define CONTESTS_OF(dtype, type, X)         \
    X(ND_MAXIMUM, maximum, dtype, type, <=) \
    X(ND_MINIMUM, minimum, dtype, type, >=)

#define FIND_STRIP(dtype, type, name)                                             \
    static int name##_##type(int count, const void *values, const void *wanted) { \
        nd_##type leader = *(const nd_##type *)wanted;                            \
        int first = count;                                                        \
        for (int i = 0; i < count; i++) {                                         \
            nd_##type value = ((const nd_##type *)values)[i];                     \
            int misses = (value != leader) & IS_NUMBER(type, value);              \
            int place = i + (count & -misses);                                    \
            first = place < first ? place : first;                                \
        }                                                                         \
        return first;                                                             \
    }

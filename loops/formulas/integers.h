/* Integer arithmetic, which wraps and never traps. instances.h includes this once a type. */
#include "loops/formulas/random.h"

ND_INLINE T F(negate)(T x) {
    return (T)(0 - (UNSIGNED)x);
}

ND_INLINE T F(add)(T x, T y) {
    return (T)((UNSIGNED)x + (UNSIGNED)y);
}

ND_INLINE T F(subtract)(T x, T y) {
    return (T)((UNSIGNED)x - (UNSIGNED)y);
}

ND_INLINE T F(multiply)(T x, T y) {
    return (T)((UNSIGNED)x * (UNSIGNED)y);
}

/* Truncates. Division by zero gives 0, as in NumPy. */
ND_INLINE T F(divide)(T x, T y) {
#if WIDTH == 32 && !defined(__CUDACC_RTC__)
    /* A CPU divides vectors only of floats. In float64, no such quotient rounds to a whole number.
     */
    int negates = y == -1;
    T quotient = (T)((double)x / (double)(y + (y == 0) + 2 * negates));
    return F(multiply)(quotient, (y != 0) - 2 * negates);
#else
    if (y == 0) {
        return 0;
    }
    return (T)-1 < 1 && y == (T)-1 ? F(negate)(x) : x / y;
#endif
}

ND_INLINE T F(maximum)(T x, T y) {
    return x > y ? x : y;
}

ND_INLINE T F(minimum)(T x, T y) {
    return x < y ? x : y;
}

ND_INLINE T F(bit_and)(T x, T y) {
    return x & y;
}

ND_INLINE T F(bit_or)(T x, T y) {
    return x | y;
}

ND_INLINE T F(bit_xor)(T x, T y) {
    return x ^ y;
}

ND_INLINE T F(bit_not)(T x) {
    return ~x;
}

/* Spelled so that no compiler warns of it where T is unsigned. */
ND_INLINE int F(is_negative)(T x) {
    return (x < 1) & (x != 0);
}

ND_INLINE T F(shift_left)(T x, T count) {
    return (UNSIGNED)count < WIDTH ? (T)((UNSIGNED)x << (UNSIGNED)count) : 0;
}

ND_INLINE T F(shift_right_logical)(T x, T count) {
    return (UNSIGNED)count < WIDTH ? (T)((UNSIGNED)x >> (UNSIGNED)count) : 0;
}

ND_INLINE T F(shift_right)(T x, T count) {
    T fill = F(is_negative)(x) ? ~(T)0 : 0;
    return F(shift_right_logical)(x ^ fill, count) ^ fill;
}

/* Adds neighbouring fields of 1, 2 and 4 bits, and then all the bytes. */
ND_INLINE T F(popcount)(T x) {
    UNSIGNED ones = ~(UNSIGNED)0;
    UNSIGNED pairs = (UNSIGNED)x - (((UNSIGNED)x >> 1) & (ones / 3));
    UNSIGNED nibbles = (pairs & (ones / 5)) + ((pairs >> 2) & (ones / 5));
    UNSIGNED bytes = (nibbles + (nibbles >> 4)) & (ones / 17);
    return (T)((bytes * (ones / 255)) >> (WIDTH - 8));
}

ND_INLINE T F(random_bits)(T index, T root, T node) {
    return (T)nd_random_hash32((uint32_t)index, (uint32_t)root, (uint32_t)node);
}

ND_INLINE T F(abs)(T x) {
    return F(is_negative)(x) ? F(negate)(x) : x;
}

ND_INLINE T F(sign)(T x) {
    return F(is_negative)(x) ? (T)-1 : (T)(x != 0);
}

ND_INLINE T F(floor)(T x) {
    return x;
}

ND_INLINE T F(ceil)(T x) {
    return x;
}

ND_INLINE T F(trunc)(T x) {
    return x;
}

ND_INLINE T F(rint)(T x) {
    return x;
}

ND_INLINE T F(round)(T x) {
    return x;
}

/* A negative power is the true one, truncated. */
ND_INLINE T F(pow)(T x, T y) {
    if (F(is_negative)(y) && F(abs)(x) != 1) {
        return 0;
    }
    T power = 1;
    for (UNSIGNED bits = (UNSIGNED)F(abs)(y); bits != 0; bits >>= 1) {
        power = (bits & 1) != 0 ? F(multiply)(power, x) : power;
        x = F(multiply)(x, x);
    }
    return power;
}

/* Every remainder by zero is 0. */
ND_INLINE T F(fmod)(T x, T y) {
    return F(multiply)(F(subtract)(x, F(multiply)(F(divide)(x, y), y)), (T)(y != 0));
}

/* Whether truncation took the quotient up, given what it left over. */
ND_INLINE int F(was_rounded_up)(T rest, T y) {
    return (rest != 0) & (F(is_negative)(rest) != F(is_negative)(y));
}

ND_INLINE T F(floor_divide)(T x, T y) {
    return F(subtract)(F(divide)(x, y), (T)F(was_rounded_up)(F(fmod)(x, y), y));
}

ND_INLINE T F(floor_mod)(T x, T y) {
    T rest = F(fmod)(x, y);
    return F(was_rounded_up)(rest, y) ? F(add)(rest, y) : rest;
}

ND_INLINE T F(remainder)(T x, T y) {
    T rest = F(fmod)(x, y);
    UNSIGNED divisor = (UNSIGNED)F(abs)(y);
    UNSIGNED behind = (UNSIGNED)F(abs)(rest);
    UNSIGNED ahead = divisor - behind;
    if (rest == 0 || behind < ahead || (behind == ahead && (F(divide)(x, y) & 1) == 0)) {
        return rest;
    }
    return F(is_negative)(rest) ? (T)ahead : F(negate)((T)ahead);
}

#include "loops/formulas/numbers.h"

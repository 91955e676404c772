/* The nd_lstm_strips of one instruction set. The build compiles this file once for each, with
 * ND_ISA as its name. */
#include "loops/products/lstm_strips.h"

#include "loops/formulas/instances.h"
#include "loops/products/vectors.h"

#define TYPE float32
#include "loops/products/lstm_loops.h"
#define TYPE float64
#include "loops/products/lstm_loops.h"

const nd_lstm_strips ND_PASTE(nd_lstm_strips_, ND_ISA)[2] = {{forward_float32, backward_float32},
                                                             {forward_float64, backward_float64}};

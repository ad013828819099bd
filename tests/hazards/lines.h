/* A hazard is written in logical terms: it fills a line, which is the elements of one result, and
 * states what that reduces to. These functions lay lines out in memory, run them and compare. */
#ifndef TENRED_TESTS_LINES_H
#define TENRED_TESTS_LINES_H

#include "hazards/engines.h"

#include <math.h>

/* A reduction without shapes. Programs are what a test costs, so hazards share a few of these. */
typedef struct kit {
    tenred_reduction_desc desc;
    double scalars[TENRED_MAX_SCALARS];
    int turn;     /* which schedules it takes in a sample of the matrix */
    bool is_part; /* of another kit: claims about the outputs that it lacks are dropped */
} kit;

typedef struct claim {
    bool made;
    long double value;
    long double tolerance;
} claim;

typedef struct line {
    int64_t n;
    long double *x; /* by logical index; holds every value of every type */
    int64_t number; /* counts the lines */
    int64_t place;  /* moves from line to line: along both ends, and anywhere between */
    int64_t other;  /* another place, if there is one */
    const kit *uses;
    claim claims[TENRED_MAX_OUTPUTS];
} line;

typedef void hazard(line *l);

void fill(line *l, long double value);
/* Of the kit's output with that algorithm. An exact zero must have the right sign too. */
void expect(line *l, tenred_alg alg, long double value);
void expect_near(line *l, tenred_alg alg, long double value, long double relative_error);
/* Of the result with that number in the user's reducer. */
void expect_custom(line *l, int result, long double value);

typedef struct layout {
    tenred_memory_desc src; /* strided, and of the kit's type */
    int axes[TENRED_MAX_DIMS];
    int axis_count;
} layout;

/* The destinations are row-major, without the reduced axes. */
tenred_reduction_desc describe(const kit *uses, const layout *in);
/* [outer, n, inner] in the order of `tag`, reduced along n. */
layout along_middle(const kit *uses, const char *tag, int64_t outer, int64_t n, int64_t inner);

/* Runs several rounds of lines, with other offsets, directions and bytes between the elements. */
void run_lines(const rig *on, const kit *uses, const layout *in, hazard *write);

bool makes_claims(const kit *uses, hazard *write);

/* These two run on each of targets_for_examples(). */
void in_layout(const kit *uses, layout in, hazard *write);
void at_length(const kit *uses, int64_t n, hazard *write);

#endif

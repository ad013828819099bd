/* A sum as a user would write it, to time the path of --reducer. */
typedef float state;

state identity(void) {
    return 0;
}

state lift(value x, long index, scalars args) {
    return x;
}

state combine(state a, state b, scalars args) {
    return a + b;
}

void finish(state s, long count, scalars args, result *out) {
    out[0] = from_real(s);
}

/* A reducer with an uninitialised value and a stray read, to show that Oclgrind would see them. */
typedef float state;

state identity(void) {
    state unset;
    return unset;
}

state lift(value x, long index, scalars args) {
    float weights[2] = {1, 2};
    return x * weights[index];
}

state combine(state a, state b, scalars args) {
    return a + b;
}

void finish(state s, long count, scalars args, result *out) {
    out[0] = from_real(s);
}

// Sums that are the same in every order, because each term is rounded until no addition is.

const QUANTUM = 0x1p-18f;

// Exact while the whole parts stay below 2^24, and the fractions below 64.
struct ExactSum {
    whole: vec3f,
    fraction: vec3f,
}

fn quantised(term: vec3f) -> vec3f {
    return round(term / QUANTUM) * QUANTUM;
}

fn sum_with(sum: ExactSum, term: vec3f) -> ExactSum {
    let whole = round(term);
    return ExactSum(sum.whole + whole, sum.fraction + quantised(term - whole));
}

fn total_of(sum: ExactSum) -> vec3f {
    return sum.whole + sum.fraction;
}

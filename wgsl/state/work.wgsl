// Reports on a finished traversal.
//import state/queues scene/traverse

// `kind` is TALLY_PRIMARY, TALLY_BOUNCE or TALLY_SHADOW. Returns the hit, or a miss if it is unusable.
fn reported(hit: Hit, kind: u32) -> Hit {
    if COUNTS_WORK {
        tally(TALLY_NODES + kind, work_done.x);
        tally(TALLY_TRIANGLES + kind, work_done.y);
    }
    var usable = hit;
    if hit.instance == CUT_SHORT {
        tally(TALLY_CUT_SHORT, 1u);
        usable.instance = NONE;
    }
    return usable;
}

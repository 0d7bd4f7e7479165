package dev.loadline.shedding;

/** Whether the gate acts on its decisions. */
public enum Mode {
    ENFORCE,
    /** Nothing is delayed or refused. Counts, meters and listeners report what would have been. */
    OBSERVE,
    /** Every request passes unexamined. */
    OFF
}

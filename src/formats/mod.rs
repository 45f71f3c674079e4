//! Readers: one file for each format, from bytes to data, with errors that say where the fault lies.

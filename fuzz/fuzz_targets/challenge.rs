#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| flashgate_gateway::checks::challenge(input));

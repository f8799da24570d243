#!/usr/bin/env bash
# Runs the firmware in QEMU as an ECU in the loop, over its serial port. The arguments are those of
# `brakebench run`, and every trace hash must equal the built-in controller's.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
bench=${BRAKEBENCH:-brakebench}
target=thumbv7em-none-eabihf
scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$scratch"' EXIT

cargo build --manifest-path "$root/Cargo.toml" --target-dir "$root/target" -p brakebench-firmware \
  --example serial_ecu --features serial --profile firmware --target $target

mkfifo "$scratch/said"
qemu-system-arm -M mps2-an386 -display none -monitor none -nic none -serial pty \
  -kernel "$root/target/$target/firmware/examples/serial_ecu" >"$scratch/said" 2>&1 &
exec 3<"$scratch/said"
port=$(grep --max-count 1 --only-matching '/dev/[a-z/]*[0-9]*' <&3)

# Verdicts are judged elsewhere, so exit code 1 will do.
"$bench" run "$@" --controller "serial:$port@921600" --out "$scratch/ecu" || [ $? = 1 ]
"$bench" run "$@" --controller reference --out "$scratch/built-in" >/dev/null || [ $? = 1 ]
hashes() {
  grep -o '"trace_hash": *"[0-9a-f]*"' "$scratch/$1/summary.json"
}
diff <(hashes built-in) <(hashes ecu)
echo "Built in and on a Cortex-M4 in the loop, $(hashes ecu | wc -l) trace hashes are equal."

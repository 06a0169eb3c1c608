/** Cents, and two significant digits below ten cents, where most model calls fall. */
export function formatUsd(dollars: number): string {
  if (dollars > 0 && dollars < 0.0001) return "<$0.0001";
  const decimals = dollars >= 0.1 ? 2 : dollars >= 0.01 ? 3 : 4;
  return `$${dollars.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: decimals })}`;
}

export function formatBytes(bytes: number): string {
  let amount = bytes;
  for (const unit of ["B", "KB", "MB"]) {
    if (Math.round(amount) < 1024) return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${unit}`;
    amount /= 1024;
  }
  return `${Number(amount.toFixed(1))} GB`;
}

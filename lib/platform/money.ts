/** Such as "$1.20". What would round to nothing shows as "<$0.01", since it was not free. */
export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}

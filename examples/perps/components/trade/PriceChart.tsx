// The drawing is a 100 by 100 square that CSS stretches.
const GRID = "M0 10H100M0 37H100M0 63H100M0 90H100";

export function PriceChart({ prices }: { prices: number[] }) {
  const line = prices.length > 0 && points(prices);
  return (
    <svg className="chart" viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Recent index prices">
      <path className="grid" d={GRID} />
      {line && <polygon points={`0,100 ${line} 100,100`} />}
      {line && <polyline points={line} />}
    </svg>
  );
}

function points(prices: number[]): string {
  const series = prices.length > 1 ? prices : [prices[0], prices[0]];
  const [low, high] = [Math.min(...series), Math.max(...series)];
  // The floor keeps a move of a few cents from looking like a crash.
  const range = Math.max(high - low, high * 0.0006);
  const y = (price: number) => 50 - (80 * (price - (low + high) / 2)) / range;
  return series.map((price, index) => `${(100 * index) / (series.length - 1)},${y(price)}`).join(" ");
}

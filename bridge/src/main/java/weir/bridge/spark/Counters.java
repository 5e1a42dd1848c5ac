package weir.bridge.spark;

import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.util.AccumulatorV2;

/** Shows workers' counters, whose names are not known in advance, on Spark's pages for stages. */
public final class Counters extends AccumulatorV2<Map<String, Long>, Map<String, Long>> {
  private final Map<String, Long> totals = new TreeMap<>();

  @Override
  public synchronized boolean isZero() {
    return totals.isEmpty();
  }

  @Override
  public Counters copy() {
    Counters copy = new Counters();
    copy.add(value());
    return copy;
  }

  @Override
  public synchronized void reset() {
    totals.clear();
  }

  @Override
  public synchronized void add(Map<String, Long> counters) {
    counters.forEach((name, n) -> totals.merge(name, n, Long::sum));
  }

  @Override
  public void merge(AccumulatorV2<Map<String, Long>, Map<String, Long>> other) {
    add(other.value());
  }

  @Override
  public synchronized Map<String, Long> value() {
    return new TreeMap<>(totals);
  }
}

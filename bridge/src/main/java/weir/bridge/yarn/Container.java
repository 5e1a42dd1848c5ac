package weir.bridge.yarn;

import org.apache.hadoop.conf.Configuration;
import weir.bridge.Settings;

/** The division of a task's container between its JVM, which only moves blocks, and its worker. Sizes are in MiB. */
public final class Container {
  private static final String HEAP = "weir.bridge.heap.mb";
  private static final int LEAST_HEAP = 256;
  /** What a JVM needs beside its heap. */
  private static final int JVM = 192;
  private static final int LEAST_WORKER = 64;

  public final int size;
  public final int heap;
  public final long workerBytes;

  /** The size is what the property says, but grows to hold the memory that is wanted, unless the user has given it. */
  public Container(Configuration configuration, String property, Settings settings) {
    int configured = configuration.getInt(property, -1);
    if (configured <= 0) {
      configured = 1024;
    }
    heap = configuration.getInt(HEAP, Math.max(LEAST_HEAP, configured / 4));
    int wanted = settings.properties.containsKey(property) ? 0 : (int) ((settings.memory + (1 << 20) - 1) >> 20);
    size = Math.max(configured, heap + JVM + Math.max(wanted, LEAST_WORKER));
    long room = (long) (size - heap - JVM) << 20;
    workerBytes = settings.memory > 0 ? Math.min(settings.memory, room) : room;
  }

  /** Adds the heap's size to a JVM's options, where the last one counts. */
  public String withHeap(String options) {
    return (options == null ? "" : options.replaceAll("-Xm[sn]\\S+", "")) + " -Xmx" + heap + "m";
  }
}

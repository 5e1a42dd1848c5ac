package weir.bridge.yarn;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import weir.bridge.Attempt;
import weir.bridge.Block;
import weir.bridge.Graph;
import weir.bridge.Settings;
import weir.bridge.TaskFailure;
import weir.bridge.Worker;

/** An attempt in a YARN container, whose folder has the worker and room for spills. */
public abstract class YarnAttempt implements Attempt {
  static final Text ACCESS = new Text("weir.access");
  /** A job fails if it has too many counters: 120 by default, with the engine's own. */
  private static final int MAX_COUNTERS = 32;

  private final Set<String> shown = new HashSet<>();

  /** Sends a block to the engine's shuffle. */
  protected abstract void write(Block block) throws Exception;

  protected abstract void showProgress(float done);

  protected abstract void showCounter(String name, long total);

  /** Runs the worker, and leaves its outcome as a draft. */
  public final void run(Mailbox mailbox, Graph graph, int stage, int index, Credentials credentials) throws Exception {
    try (Worker worker = new Worker(graph, mailbox.task(graph, stage, index), credentials.getSecretKey(ACCESS), this)) {
      for (Block block; (block = worker.next()) != null; ) {
        write(block);
      }
      mailbox.draft(id(), worker.outcome());
    } catch (TaskFailure failure) {
      mailbox.postFailure(id(), failure);
      throw failure;
    }
  }

  @Override
  public final void heartbeat(float done, Map<String, Long> counters) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("the attempt was killed");
    }
    showProgress(done);
    counters.forEach((name, total) -> {
      if (shown.contains(name) || shown.size() < MAX_COUNTERS && shown.add(name)) {
        showCounter(name, total);
      }
    });
  }

  @Override
  public final File binary() {
    return new File(Settings.WORKER);
  }

  @Override
  public final File scratch() {
    return new File(".");
  }
}

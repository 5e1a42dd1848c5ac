package weir.bridge;

import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileUtil;

/** The Go process of one attempt. It succeeds by a closing report and exit status 0, and in no other way. */
public final class Worker implements AutoCloseable {
  private static final long PATIENCE_MILLIS = 10_000;
  private static final String REMEDY = "; this node is " + System.getProperty("os.name") + " on " + System.getProperty("os.arch")
      + ", so unless the program is built for that with CGO_ENABLED=0, name such a build with -D weir.worker=FILE";

  private final Graph graph;
  private final Task task;
  private final Attempt attempt;
  private final File folder;
  private final Process process;
  private final DataInputStream output;
  private final Thread feeder;
  private final Thread logger;

  private boolean greeted;
  private int sequence;
  private byte[] outcome;
  private volatile Throwable inputFailure;
  private volatile String lastWords = "";

  public Worker(Graph graph, Task task, byte[] access, Attempt attempt) throws IOException {
    this.graph = graph;
    this.task = task;
    this.attempt = attempt;
    folder = Files.createTempDirectory(attempt.scratch().toPath().toAbsolutePath(), "weir-").toFile();
    Frame.Body assignment = new Frame.Body().putInt(task.stage).putInt(task.index).putText(attempt.id())
        .putLong(attempt.memory()).putInt(attempt.cores()).putText(folder.getPath()).putBytes(graph.payload).putBytes(task.split);
    try {
      ProcessBuilder builder = new ProcessBuilder(attempt.binary().getAbsolutePath());
      builder.environment().put("WEIR_WORKER", "1");
      assignment.putRaw(Access.grant(access, folder, builder.environment()));
      process = builder.start();
    } catch (IOException e) {
      FileUtil.fullyDelete(folder);
      throw died("cannot be started: " + e.getMessage() + REMEDY);
    }
    output = new DataInputStream(process.getInputStream());
    // The worker writes before it has read everything, so one thread cannot do both.
    feeder = start("weir input", () -> feed(assignment));
    logger = start("weir log", this::log);
  }

  private static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private void feed(Frame.Body assignment) {
    try (DataOutputStream input = new DataOutputStream(process.getOutputStream())) {
      input.write(Frame.GREETING);
      assignment.send(input, Frame.TASK);
      for (Block block; (block = readInput()) != null; ) {
        input.write(Frame.BLOCK);
        input.writeInt(8 + block.length);
        input.writeInt(block.edge);
        input.writeInt(block.producer);
        input.write(block.data, 0, block.length);
      }
      if (inputFailure == null) {
        new Frame.Body().send(input, Frame.END);
      }
    } catch (IOException e) {
      // The worker has ended, or needs no more. Its output tells which.
    }
  }

  private Block readInput() {
    try {
      return attempt.read();
    } catch (Throwable e) {
      inputFailure = e;
      process.destroyForcibly();
      return null;
    }
  }

  private void log() {
    try (BufferedReader lines = new BufferedReader(new InputStreamReader(process.getErrorStream(), StandardCharsets.UTF_8))) {
      boolean crashed = false;
      for (String line; (line = lines.readLine()) != null; ) {
        System.err.println(line);
        // Go gives the reason for a crash first, and then the stacks.
        if (!crashed && !line.isEmpty()) {
          lastWords = ": " + line;
          crashed = line.startsWith("panic: ") || line.startsWith("fatal error: ");
        }
      }
    } catch (IOException e) {
      // The worker was killed.
    }
  }

  /** Returns the next block that the worker writes, or null once it has succeeded. */
  public Block next() throws IOException {
    try {
      return outcome == null ? readOutput() : null;
    } catch (IOException e) {
      // An engine knows its own exceptions, such as those that make it compute lost blocks again.
      if (inputFailure != null) {
        throw Worker.<RuntimeException>unchecked(inputFailure);
      }
      throw e instanceof EOFException ? died("ended with status " + awaitExit() + lastWords + (greeted ? "" : REMEDY)) : e;
    }
  }

  private Block readOutput() throws IOException {
    if (!greeted) {
      readGreeting();
    }
    while (true) {
      int kind = output.readByte();
      int length = Frame.readLength(output);
      if (kind == Frame.BLOCK) {
        return readBlock(length - 8);
      }
      byte[] body = Frame.readBytes(output, length);
      Frame.Fields fields = new Frame.Fields(body);
      if (kind == Frame.HEARTBEAT) {
        attempt.heartbeat(fields.getInt() / 1e6f, fields.getMap(fields::getLong));
      } else if (kind == Frame.FAILURE) {
        throw new TaskFailure(task.stage, task.index, fields.getText(), body);
      } else if (kind == Frame.REPORT && awaitExit() == 0) {
        outcome = new Frame.Body().putInt(task.stage).putInt(task.index).putBytes(body).toBytes();
        return null;
      } else {
        throw new EOFException();
      }
    }
  }

  private void readGreeting() throws IOException {
    // The program may have printed something before it began to serve.
    for (byte b; (b = output.readByte()) != Frame.GREETING[0]; ) {
      System.err.write(b);
    }
    if (!Arrays.equals(Frame.readBytes(output, Frame.GREETING.length - 1), Arrays.copyOfRange(Frame.GREETING, 1, Frame.GREETING.length))) {
      throw died("is not built with the driver's version of weir");
    }
    greeted = true;
  }

  private Block readBlock(int length) throws IOException {
    int index = output.readInt();
    int partition = output.readInt();
    Graph.Edge edge = index >= 0 && index < graph.edges.size() ? graph.edges.get(index) : null;
    if (edge == null || edge.from != task.stage
        || !edge.broadcast && (partition < 0 || partition >= graph.stages.get(edge.to).partitions)) {
      throw died("wrote to partition " + partition + " of edge " + index + ", which it does not have");
    }
    return new Block(index, edge.broadcast ? 0 : partition, task.index, sequence++, Frame.readBytes(output, length), length);
  }

  private int awaitExit() throws IOException {
    try {
      if (!process.waitFor(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
        process.destroyForcibly();
      }
      int status = process.waitFor();
      if (status != 0) {
        logger.join(PATIENCE_MILLIS);
      }
      return status;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private TaskFailure died(String how) {
    String message = "the worker of task " + task.index + " of " + graph.stages.get(task.stage).name + " " + how;
    return new TaskFailure(task.stage, task.index, message, new byte[0]);
  }

  /** Returns the worker's report, for {@link Job#reported}, once {@link #next} has returned null. */
  public byte[] outcome() {
    return outcome;
  }

  @Override
  public void close() {
    process.destroyForcibly();
    // The engine frees its input after this, so the feeder must have let go of it.
    boolean interrupted = Thread.interrupted();
    try {
      feeder.join(outcome == null ? 1 : PATIENCE_MILLIS);
      feeder.interrupt();
      feeder.join(PATIENCE_MILLIS);
      process.waitFor(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    FileUtil.fullyDelete(folder);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Throws a checked exception where none is declared. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> E unchecked(Throwable e) throws E {
    throw (E) e;
  }
}

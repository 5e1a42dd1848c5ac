package weir.bridge.yarn;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import weir.bridge.Frame;
import weir.bridge.Graph;
import weir.bridge.Job;
import weir.bridge.Task;
import weir.bridge.TaskFailure;

/**
 * A job's folder on the cluster's file system, since neither MapReduce nor Tez has another way back from a task.
 *
 * <p>The file "job" holds the graph, the offset of each task's split, and the splits. An attempt writes its outcome or
 * its failure under "drafts", and moves it to "mail" once it counts.
 */
public final class Mailbox {
  private static final String FAILED = ".failed";

  public final Path folder;
  private final FileSystem files;
  private final Set<String> seen = new HashSet<>();
  /** The last failure of each task that has not succeeded since, by stage and index. */
  private final Map<List<Integer>, TaskFailure> failures = new HashMap<>();

  public Mailbox(Path folder, Configuration configuration) throws IOException {
    this.folder = folder;
    files = folder.getFileSystem(configuration);
  }

  void create(Job job) throws IOException {
    files.mkdirs(new Path(folder, "mail"));
    try (FSDataOutputStream out = files.create(new Path(folder, "job"))) {
      out.writeInt(job.encodedGraph.length);
      out.write(job.encodedGraph);
      long offset = out.getPos() + 8L * job.tasks.size();
      for (Task task : job.tasks) {
        out.writeLong(offset);
        offset += 4 + task.split.length;
      }
      for (Task task : job.tasks) {
        out.writeInt(task.split.length);
        out.write(task.split);
      }
    }
  }

  void delete() throws IOException {
    files.delete(folder, true);
  }

  public Graph graph() throws IOException {
    try (FSDataInputStream in = files.open(new Path(folder, "job"))) {
      return new Graph(Frame.readBytes(in, in.readInt()));
    }
  }

  Task task(Graph graph, int stage, int index) throws IOException {
    if (index < graph.stages.get(stage).partitions) {
      return new Task(stage, index, new byte[0]);
    }
    long before = index + graph.stages.subList(0, stage).stream().mapToLong(earlier -> earlier.tasks).sum();
    try (FSDataInputStream in = files.open(new Path(folder, "job"))) {
      in.seek(4 + in.readInt() + 8 * before);
      in.seek(in.readLong());
      return new Task(stage, index, Frame.readBytes(in, in.readInt()));
    }
  }

  void draft(String attempt, byte[] outcome) throws IOException {
    // An attempt that outlives its job must not make the job's folder again.
    if (!files.exists(folder)) {
      throw new IOException("the job has ended");
    }
    try (OutputStream out = files.create(new Path(folder, "drafts/" + attempt))) {
      out.write(outcome);
    }
  }

  /** Sends an attempt's outcome, once the engine has chosen that attempt. */
  public void post(String attempt) throws IOException {
    Path mail = new Path(folder, "mail/" + attempt);
    if (!files.rename(new Path(folder, "drafts/" + attempt), mail) && !files.exists(mail)) {
      throw new IOException("cannot write " + mail);
    }
  }

  void postFailure(String attempt, TaskFailure failure) throws IOException {
    draft(attempt + FAILED, failure.encode());
    post(attempt + FAILED);
  }

  /** Passes new outcomes on to the driver, and throws a failure that no retry will cure. */
  void collect(Job job) throws IOException {
    FileStatus[] mail = files.listStatus(new Path(folder, "mail"));
    Arrays.sort(mail, Comparator.comparingLong(FileStatus::getModificationTime));
    for (FileStatus letter : mail) {
      if (!seen.add(letter.getPath().getName())) {
        continue;
      }
      byte[] content;
      try (FSDataInputStream in = files.open(letter.getPath())) {
        content = Frame.readBytes(in, (int) letter.getLen());
      }
      Frame.Fields fields = new Frame.Fields(content);
      List<Integer> task = Arrays.asList(fields.getInt(), fields.getInt());
      if (!letter.getPath().getName().endsWith(FAILED)) {
        failures.remove(task);
        job.reported(content);
        continue;
      }
      TaskFailure failure = TaskFailure.decode(content);
      if (failure.isPermanent()) {
        throw failure;
      }
      failures.put(task, failure);
    }
  }

  /** Returns the likely reason for a job's failure, given what the engine says. */
  IOException explain(String diagnostics) {
    return failures.isEmpty() ? new IOException(diagnostics.trim()) : failures.values().iterator().next();
  }
}

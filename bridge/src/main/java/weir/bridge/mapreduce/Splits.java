package weir.bridge.mapreduce;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import weir.bridge.Task;

/** Gives each map task its stage and its index. It has no records, as workers read for themselves. */
public final class Splits extends InputFormat<NullWritable, NullWritable> {
  /** Hadoop makes an input format by its class, in the thread that submits the job. */
  private static final ThreadLocal<List<Task>> SUBMITTING = new ThreadLocal<>();

  static void submit(Job job, List<Task> mapTasks) throws Exception {
    SUBMITTING.set(mapTasks);
    try {
      job.submit();
    } finally {
      SUBMITTING.remove();
    }
  }

  @Override
  public List<InputSplit> getSplits(JobContext context) {
    return SUBMITTING.get().stream().map(Split::new).collect(Collectors.toList());
  }

  @Override
  public RecordReader<NullWritable, NullWritable> createRecordReader(InputSplit split, TaskAttemptContext context) {
    return new Progress((Split) split);
  }

  public static final class Split extends InputSplit implements Writable {
    int stage;
    int index;
    volatile float done;
    private String[] hosts = {};

    public Split() {}

    Split(Task task) {
      stage = task.stage;
      index = task.index;
      hosts = task.hosts.toArray(hosts);
    }

    @Override
    public long getLength() {
      return 0;
    }

    @Override
    public String[] getLocations() {
      return hosts;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(stage);
      out.writeInt(index);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      stage = in.readInt();
      index = in.readInt();
    }
  }

  /** Hadoop takes a map task's progress from its reader, whenever the task asks that for a record. */
  private static final class Progress extends RecordReader<NullWritable, NullWritable> {
    private final Split split;

    Progress(Split split) {
      this.split = split;
    }

    @Override
    public float getProgress() {
      return split.done;
    }

    @Override
    public boolean nextKeyValue() {
      return false;
    }

    @Override
    public NullWritable getCurrentKey() {
      return NullWritable.get();
    }

    @Override
    public NullWritable getCurrentValue() {
      return NullWritable.get();
    }

    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {}

    @Override
    public void close() {}
  }
}

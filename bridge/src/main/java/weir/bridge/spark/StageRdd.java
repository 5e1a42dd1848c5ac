package weir.bridge.spark;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.util.CollectionAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.JavaConverters;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Nil$;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag$;
import weir.bridge.Attempt;
import weir.bridge.Block;
import weir.bridge.Graph;
import weir.bridge.Job;
import weir.bridge.Settings;
import weir.bridge.Task;
import weir.bridge.TaskFailure;
import weir.bridge.Worker;

/**
 * A stage, as the keys and blocks that its workers write.
 *
 * <p>Spark's Seq is scala.collection.Seq in Scala 2.12 and the immutable one in 2.13. A method that is built against
 * the first and returns the second has both signatures, so that one jar serves Spark 3.5 and 4.
 */
final class StageRdd extends RDD<Tuple2<byte[], byte[]>> {
  private final int job;
  private final Graph graph;
  private final transient List<Task> tasks;
  private final List<Input> inputs = new ArrayList<>();
  private final byte[] access;
  private final long memory;
  private final CollectionAccumulator<byte[]> outcomes;
  private final Counters counters;

  /** There is a shuffle for each earlier stage that sends. */
  StageRdd(JavaSparkContext spark, Job job, int stage, List<JavaPairRDD<byte[], byte[]>> shuffles, byte[] access, long memory,
      CollectionAccumulator<byte[]> outcomes, Counters counters) {
    // The other constructor takes a Seq. The parent is dropped by getDependencies.
    super(spark.emptyRDD().rdd(), ClassTag$.MODULE$.apply(Tuple2.class));
    this.job = job.number;
    this.graph = job.graph;
    this.tasks = job.tasksOf(stage);
    this.access = access;
    this.memory = memory;
    this.outcomes = outcomes;
    this.counters = counters;
    setName(graph.stages.get(stage).name);
    int[] first = Shuffles.firstPartitions(graph);
    for (int e = 0; e < first.length; e++) {
      Graph.Edge edge = graph.edges.get(e);
      if (edge.to == stage) {
        inputs.add(new Input(shuffles.get(edge.from).rdd(), first[e], edge.broadcast, graph.stages.get(stage).partitions));
      }
    }
  }

  @Override
  public Seq<Dependency<?>> getDependencies() {
    return seq(inputs);
  }

  @Override
  public Partition[] getPartitions() {
    return tasks.stream().map(task -> new Part(task, inputs)).toArray(Partition[]::new);
  }

  @Override
  public Seq<String> getPreferredLocations(Partition partition) {
    return seq(((Part) partition).task.hosts);
  }

  @Override
  @SuppressWarnings("unchecked")
  public Iterator<Tuple2<byte[], byte[]>> compute(Partition partition, TaskContext context) {
    return JavaConverters.asScalaIterator(new Running((Part) partition, context));
  }

  @SuppressWarnings("unchecked")
  private static <T> Seq<T> seq(List<? extends T> values) {
    scala.collection.immutable.List<T> list = (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    for (int i = values.size() - 1; i >= 0; i--) {
      list = new $colon$colon<>(values.get(i), list);
    }
    return list;
  }

  /** An edge that leads to the stage. */
  private static final class Input extends NarrowDependency<Tuple2<byte[], byte[]>> {
    private final int first;
    private final boolean broadcast;
    private final int partitions;

    Input(RDD<Tuple2<byte[], byte[]>> shuffle, int first, boolean broadcast, int partitions) {
      super(shuffle);
      this.first = first;
      this.broadcast = broadcast;
      this.partitions = partitions;
    }

    /** Returns what a task reads of the shuffle, or null. */
    Partition partitionFor(int task) {
      return broadcast || task < partitions ? rdd().partitions()[broadcast ? first : first + task] : null;
    }

    @Override
    public Seq<Object> getParents(int task) {
      // Spark uses them to place tasks, which should not crowd around a broadcast.
      return seq(broadcast || task >= partitions ? Collections.emptyList() : Collections.singletonList(first + task));
    }
  }

  private static final class Part implements Partition {
    final Task task;
    /** What it reads of each input. */
    final Partition[] parents;

    Part(Task task, List<Input> inputs) {
      this.task = task;
      parents = inputs.stream().map(input -> input.partitionFor(task.index)).toArray(Partition[]::new);
    }

    @Override
    public int index() {
      return task.index;
    }

    @Override
    public int hashCode() {
      return task.index;
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }
  }

  /** Takes a task's failure to the driver, where several jobs may be running. */
  static final class Failed extends RuntimeException {
    final int job;

    Failed(int job, TaskFailure failure) {
      super(failure.getMessage(), failure);
      this.job = job;
    }

    TaskFailure failure() {
      return (TaskFailure) getCause();
    }

    /** Returns the one among an exception's causes, or null. */
    static Failed in(Throwable e) {
      return e == null || e instanceof Failed ? (Failed) e : in(e.getCause());
    }
  }

  private final class Running implements Attempt, java.util.Iterator<Tuple2<byte[], byte[]>> {
    private final Part part;
    private final TaskContext context;
    private final SparkEnv environment = SparkEnv.get();
    private final int[] firstPartitions = Shuffles.firstPartitions(graph);
    private Worker worker;
    private Block written;
    private Map<String, Long> totals;
    private int nextInput;
    private Iterator<Tuple2<byte[], byte[]>> input;

    Running(Part part, TaskContext context) {
      this.part = part;
      this.context = context;
    }

    @Override
    public boolean hasNext() {
      try {
        if (worker == null) {
          worker = new Worker(graph, part.task, access, this);
          context.addTaskCompletionListener((TaskCompletionListener) ended -> worker.close());
        }
        if (written == null && worker.outcome() == null && (written = worker.next()) == null) {
          worker.close();
          outcomes.add(worker.outcome());
          counters.add(totals);
        }
        return written != null;
      } catch (TaskFailure e) {
        throw new Failed(job, e);
      } catch (IOException e) {
        throw Worker.<RuntimeException>unchecked(e);
      }
    }

    @Override
    public Tuple2<byte[], byte[]> next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      Block block = written;
      written = null;
      return new Tuple2<>(block.key(firstPartitions[block.edge] + block.partition), block.data);
    }

    @Override
    public Block read() {
      while (input == null || !input.hasNext()) {
        if (nextInput == inputs.size()) {
          return null;
        }
        // Spark's shuffle looks for the task in the thread.
        TaskContext$.MODULE$.setTaskContext(context);
        Partition parent = part.parents[nextInput];
        input = parent == null ? null : inputs.get(nextInput).rdd().iterator(parent, context);
        nextInput++;
      }
      Tuple2<byte[], byte[]> pair = input.next();
      return Block.received(pair._1(), pair._2(), pair._2().length);
    }

    @Override
    public void heartbeat(float done, Map<String, Long> counters) {
      totals = counters;
      context.killTaskIfInterrupted();
    }

    @Override
    public String id() {
      return "s" + part.task.stage + "_t" + part.task.index + "_a" + context.taskAttemptId();
    }

    @Override
    public File binary() {
      return new File(SparkFiles.get(Settings.WORKER));
    }

    @Override
    public File scratch() {
      String[] disks = Executors.disks(environment.conf());
      return new File(disks[(int) (context.taskAttemptId() % disks.length)]);
    }

    @Override
    public long memory() {
      return memory > 0 ? memory : Executors.shareOfHeap(environment.conf());
    }

    @Override
    public int cores() {
      return context.cpus();
    }
  }
}

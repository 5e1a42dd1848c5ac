import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.compress.*;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.SequenceFileRecordReader;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Writes SequenceFiles with Hadoop for weir's tests to read, and reads what they wrote.
 * "write FOLDER" makes files NAME.seq, and "read FOLDER" reads them. Both list each file's records in NAME.txt.
 */
public class Peer {
    static final Configuration conf = new Configuration();
    static final Random random = new Random(1);
    static final int SPLIT_SIZE = 10_000;

    public static void main(String[] args) throws Exception {
        conf.set("fs.defaultFS", "file:///");
        conf.setClass("fs.file.impl", org.apache.hadoop.fs.RawLocalFileSystem.class, FileSystem.class);
        conf.setInt("io.seqfile.compress.blocksize", 20_000);
        if (!hasZstd()) {
            System.out.println("no zstd");
        }
        if (args[0].equals("write")) {
            writeAll(args[1]);
            return;
        }
        try (var files = Files.newDirectoryStream(java.nio.file.Path.of(args[1]), "*.seq")) {
            for (var file : files) {
                if (hasZstd() || !file.getFileName().toString().startsWith("zstd")) {
                    list(file.toString(), read(file.toString()));
                }
            }
        }
    }

    static void writeAll(String folder) throws IOException {
        List<Writable> writables = List.of(new Text(), new BytesWritable(), new LongWritable(), new IntWritable(),
                new ShortWritable(), new ByteWritable(), new VLongWritable(), new VIntWritable(), new DoubleWritable(),
                new FloatWritable(), new BooleanWritable(), NullWritable.get());
        for (Writable w : writables) {
            write(folder + "/" + w.getClass().getSimpleName() + ".seq", w, w, CompressionType.NONE, null);
        }
        for (var codecClass : List.of(DefaultCodec.class, DeflateCodec.class, GzipCodec.class, SnappyCodec.class,
                Lz4Codec.class, ZStandardCodec.class, BZip2Codec.class)) {
            if (codecClass == ZStandardCodec.class && !hasZstd()) {
                continue;
            }
            for (var type : List.of(CompressionType.RECORD, CompressionType.BLOCK)) {
                CompressionCodec codec = ReflectionUtils.newInstance(codecClass, conf);
                String name = folder + "/" + codecClass.getSimpleName() + "-" + type;
                write(name + ".seq", new LongWritable(), new Text(), type, codec);
                write(name + "-null.seq", new IntWritable(), NullWritable.get(), type, codec);
            }
        }
    }

    /** Some versions of Hadoop have zstd only in a native library. */
    static boolean hasZstd() {
        try {
            ReflectionUtils.newInstance(ZStandardCodec.class, conf).createCompressor();
            return true;
        } catch (RuntimeException | LinkageError e) {
            return false;
        }
    }

    static void write(String file, Writable key, Writable value, CompressionType type, CompressionCodec codec) throws IOException {
        var metadata = new SequenceFile.Metadata();
        metadata.set(new Text("purpose"), new Text("test"));
        List<String> records = new ArrayList<>();
        try (Writer writer = SequenceFile.createWriter(conf, Writer.file(new Path(file)), Writer.keyClass(key.getClass()),
                Writer.valueClass(value.getClass()), Writer.compression(type, codec), Writer.metadata(metadata))) {
            for (int i = 0; i < 300; i++) {
                // One value is larger than the buffers of Hadoop's codecs.
                int length = i == 150 ? 300_000 : random.nextInt(200);
                fill(key, length);
                fill(value, length);
                writer.append(key, value);
                records.add(spell(key) + "|" + spell(value));
                if (i % 70 == 0) {
                    writer.sync();
                }
            }
        }
        list(file, records);
    }

    static void fill(Writable w, int length) {
        long n = random.nextLong() >> random.nextInt(64);
        var text = new StringBuilder();
        random.ints(length, 0, 4).forEach(i -> text.append("aé漢 ".charAt(i)));
        if (w instanceof Text t) t.set(text.toString());
        if (w instanceof BytesWritable b) b.set(new BytesWritable(text.toString().getBytes(StandardCharsets.UTF_16)));
        if (w instanceof LongWritable l) l.set(n);
        if (w instanceof IntWritable i) i.set((int) n);
        if (w instanceof ShortWritable s) s.set((short) n);
        if (w instanceof ByteWritable b) b.set((byte) n);
        if (w instanceof VLongWritable l) l.set(n);
        if (w instanceof VIntWritable i) i.set((int) n);
        if (w instanceof DoubleWritable d) d.set(n % 1000 + 0.25);
        if (w instanceof FloatWritable f) f.set(n % 1000 + 0.25f);
        if (w instanceof BooleanWritable b) b.set(n < 0);
    }

    /** Reads a file in splits, as a MapReduce job would. */
    static List<String> read(String file) throws IOException {
        List<String> records = new ArrayList<>();
        for (long start = 0; start < Files.size(java.nio.file.Path.of(file)); start += SPLIT_SIZE) {
            var split = new FileSplit(new Path(file), start, SPLIT_SIZE, new String[0]);
            try (var reader = new SequenceFileRecordReader<Writable, Writable>(conf, split)) {
                Writable key = reader.createKey(), value = reader.createValue();
                while (reader.next(key, value)) {
                    records.add(spell(key) + "|" + spell(value));
                }
            }
        }
        return records;
    }

    /** A value as weir writes it in text. */
    static String spell(Writable w) {
        if (w instanceof BytesWritable b) return Base64.getEncoder().encodeToString(b.copyBytes());
        return w instanceof NullWritable ? "∅" : w.toString();
    }

    static void list(String file, List<String> records) throws IOException {
        Files.write(java.nio.file.Path.of(file.replaceFirst("seq$", "txt")), records);
    }
}

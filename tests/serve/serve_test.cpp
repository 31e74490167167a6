#include <random>

#include <nlohmann/json.hpp>
#include <sys/socket.h>

#include "base/text.hpp"
#include "serve/message.hpp"
#include "serve/socket.hpp"
#include "support/check.hpp"
#include "support/faults.hpp"
#include "support/picture.hpp"
#include "support/server.hpp"

namespace gpuc::test {
namespace {

struct ServerSandbox : Sandbox {
  ServerSandbox() {
    environment["GPUC_SOCKET"] = path("private/socket");
    environment["KERNELS"] = source_folder() / "samples/kernels";
    write("x.csv", "1,2\n3,4\n");
  }

  Outcome gpuc(const std::string& words) const { return run(words_of(words)); }

  // Runs a shell script with the built program as the server, and gives its stdout. The script has $server (the
  // server's process id), `status KEY` (a number from --status) and `await N` (waits until N jobs are running).
  std::string served(const std::string& script) const {
    return shell_ok(
               "gpuc serve --detach --idle 100; trap 'gpuc -q serve --stop' EXIT\n"
               "status() { gpuc serve --status --json | grep -oE \"\\\"$1\\\":[0-9]+\" | cut -d: -f2; }\n"
               "await() { until [ $(status running) = $1 ]; do sleep 0.02; done; }\n"
               "server=$(status pid)\n" +
               script)
        .out;
  }
};

TEST_CASE("with no server, buffers and --status say so, and a file named with an @ is still read") {
  ServerSandbox box;
  box.environment.erase("GPUC_DEVICE");
  CHECK(box.gpuc("buffer put w x.csv").err == Holding{"gpuc serve --detach"});
  CHECK(box.gpuc("matmul x.csv @w").err == Holding{"@w: named buffers need a server"});
  CHECK(box.gpuc("serve --status").status == 1);
  CHECK(box.gpuc("serve --stop").status == 0);
  box.write("@w", "1\n1\n");
  CHECK(box.gpuc("matmul x.csv @w").out == "3\n7\n");
}

TEST_SUITE("device") {
  TEST_CASE("pendulum writes its states to a buffer and resumes from it, as with a file") {
    const ServerSandbox box;
    const Server server(box);
    for (const std::string place : {"@states", "states.npy"})
      box.ok(words_of("pendulum --count 3 --time 0.1 -o " + place));
    CHECK(box.ok(words_of("pendulum --time 0.1 --init @states")).out ==
          box.ok(words_of("pendulum --time 0.1 --init states.npy")).out);
    CHECK(!box.exists("@states"));
  }

  TEST_CASE("a served job has its client's folder, umask, pipes and descriptors") {
    const ServerSandbox box;
    box.write("sub/in.png", Picture::random({5, 4, 3}).file("png"));
    CHECK(box.served("stat -c %a private private/socket; cd sub; umask 027\n"
                     "gpuc imgproc in.png -o new/; stat -c %a new new/in.png\n"
                     "cat ../x.csv | gpuc matmul /dev/stdin <(echo 1; echo 1) -o /dev/stdout\n"
                     "gpuc matmul ../x.csv none.csv 2>&1 || echo $?\n"
                     "gpuc matmul --n 300 --format csv | head -c0 || echo $?\n"
                     "status finished") ==
          "700\n600\n750\n640\n3\n7\ngpuc: none.csv: cannot open: No such file or directory\n1\n141\n4\n");
  }

  TEST_CASE("a served job keeps its temporary files in its client's TMPDIR") {
    const ServerSandbox box;
    box.write("in.png", Picture::random({5, 4, 3}).file("png"));
    CHECK(box.served("TMPDIR=$PWD/missing gpuc imgproc --stack in.png -o @rows 2>&1 || true") == Holding{"/missing"});
  }

  TEST_CASE("stalled jobs block no other client, and end with their clients") {
    // The jobs block on reading a pipe, on writing one, on opening one, and on a long computation.
    const ServerSandbox box;
    CHECK(box.served("mkfifo silent deaf lonely; exec 8<>silent 9<>deaf; before=$(ls /proc/$server/fd | wc -l)\n"
                     "gpuc matmul - x.csv -o a.csv <silent & reader=$!\n"
                     "gpuc matmul --n 600 --format csv >deaf & writer=$!\n"
                     "gpuc matmul x.csv x.csv -o lonely & opener=$!\n"
                     "gpuc pendulum --time 1e6 -o b.npy & worker=$!\n"
                     "await 4; gpuc matmul x.csv x.csv\n"
                     "kill -KILL $reader $writer $opener; kill -TERM $worker; await 0; sleep 0.2\n"
                     "echo $(($(ls /proc/$server/fd | wc -l) - before)); ls a.csv b.npy 2>/dev/null || true") ==
          "7,10\n15,22\n0\n");
  }

  TEST_CASE("a server that dies in mid-job gives an error and no file, and its stale socket is passed over") {
    CHECK(ServerSandbox().served(
              "gpuc pendulum --time 1e6 -o b.npy 2>&1 & await 1; kill -KILL $server; wait $! || echo $?\n"
              "ls -A . private | tr '\\n' ' '; gpuc matmul x.csv x.csv; gpuc serve --detach; status finished") ==
          "gpuc: the server ended before the job did; run the command again\n1\n.: private x.csv  private: socket "
          "socket.lock 7,10\n15,22\n0\n");
  }

  TEST_CASE("a kernel that crashes the compiler leaves the server and its buffers intact [slow]") {
    const ServerSandbox box;
    box.write("long.comp",
              "layout(local_size_x = 1) in; layout(binding = 0) buffer Y { float y[]; };\n"
              "void main() { y[0] = " +
                  join(std::vector<std::string>(100'000, "y[1]"), "+") + "; }");
    const std::string said = box.served(
        "gpuc buffer put w x.csv\n"
        "for place in '' --no-server; do gpuc run long.comp --out y=y.npy:f32:2 $place 2>&1 || echo $?; done\n"
        "gpuc run $KERNELS/add.comp --in a=@w --in b=@w --out c=@sum; gpuc buffer get sum; ls");
    CHECK(said.starts_with("gpuc: the job crashed"));
    CHECK(said == Holding{"\n1\ngpuc: the job crashed"});
    CHECK(said.ends_with("\n1\n2,4\n6,8\nlong.comp\nprivate\nx.csv\n"));
  }

  TEST_CASE("a kernel that runs for hours blocks no other client, and dies with its client [slow]") {
    const ServerSandbox box;
    box.write("slow.comp", R"(layout(local_size_x = 64) in; layout(binding = 0) buffer Y { float y[]; };
      void main() { float s = y[1]; for (int i = 0; i < 60000; i++) s = sin(s) + 1; y[0] = s; })");
    CHECK(box.served("workers() { cat /proc/$server/task/*/children | wc -w; }\n"
                     "gpuc run slow.comp --out y=y.npy:f32:2 --grid 1000000,60000 & client=$!\n"
                     "await 1; sleep 2; gpuc matmul x.csv x.csv; workers\n"
                     "kill -KILL $client; await 0; workers; ls y.npy 2>/dev/null || true") == "7,10\n15,22\n1\n0\n");
  }

  TEST_CASE("idle clients do not lock others out [slow]") {
    CHECK(ServerSandbox().served("mkfifo silent; exec 8<>silent; gpuc buffer put w x.csv\n"
                                 "for i in $(seq 70); do gpuc calc --request - <silent 2>/dev/null & done\n"
                                 "await 70; gpuc buffer get w") == "1,2\n3,4\n");
  }

  TEST_CASE("--idle ends a server, but not while it holds a buffer") {
    const Outcome outcome = ServerSandbox().shell_ok(R"(
      gpuc serve --detach --idle 1
      gpuc buffer put w x.csv
      sleep 1.5
      gpuc buffer get w
      gpuc buffer drop w
      while [ -e private/socket ]; do sleep 0.05; done)");
    CHECK(outcome.out == "1,2\n3,4\n");
  }

  TEST_CASE("another build, another device, --no-server and the CPU all run locally") {
    const ServerSandbox box;
    const Server server(box);
    CHECK(box.gpuc("matmul --n 2 -v").err == Holding{"served by"});
    CHECK(box.shell_ok("gpuc matmul --n 2 -v").err == Holding{"not using the server: it is another build"});
    CHECK(box.gpuc("matmul --n 2 --device 99").status == 3);
    CHECK(box.gpuc("matmul --n 2 --no-server").status == 0);
    CHECK(box.gpuc("matmul --n 2 --device cpu").status == 0);
    CHECK(nlohmann::json::parse(box.gpuc("serve --status --json").out)["jobs"]["finished"] == 1);
    CHECK(box.gpuc("serve").err == Holding{"running there already"});
  }

  TEST_CASE("the server refuses another user's client, and a client refuses another user's server") {
    ServerSandbox box;
    box.environment.erase("GPUC_SOCKET");
    box.environment["XDG_RUNTIME_DIR"] = box.root();
    CHECK(box.shell("mkdir -m 755 gpuc; gpuc serve").err == Holding{"not a folder that only you can enter"});
    box.environment["GPUC_SOCKET"] = box.path("socket");
    if (!box.has_or_skip("setpriv --reuid 65534 python3 -c ''")) return;
    CHECK(
        box.served(
            R"sh(chmod 777 . socket; other() { setpriv --reuid 65534 python3 -c "import socket; s = socket.socket(socket.AF_UNIX); $1"; }
      other "s.connect('socket'); s.settimeout(3); print(s.recv(9))"
      other "s.bind('theirs'); s.listen(); print(s.accept()[0].recv(9))" >heard &
      until [ -e theirs ]; do sleep 0.02; done; sleep 0.2; GPUC_SOCKET=theirs gpuc matmul x.csv x.csv; wait; cat heard)sh") ==
        "b''\n7,10\n15,22\nb''\n");
  }

  TEST_CASE("malformed requests leave the server serving") {
    const ServerSandbox box;
    const Server server(box);
    std::mt19937 random(8);
    const std::vector<std::string> words{"run", "status", "go", "", "/", "18", "A=B", "matmul", "\xff"};
    for (int i = 0; i < 200; ++i) {
      const Descriptor socket = serve::connect_to(box.path("private/socket"));
      std::vector<std::string> message(1 + random() % 8, "run");
      for (std::string& word : std::span(message).subspan(random() % 2)) word = words[random() % words.size()];
      const std::string noise = Picture::random({1 + random() % 9, 1, 1}, static_cast<unsigned>(i)).raw();
      if (i % 4 == 0) write_all(socket.get(), bytes_of(noise), "the socket");
      serve::send_message(socket, message, std::vector(random() % 4, STDERR_FILENO));
    }
    CHECK(box.gpuc("matmul --n 2 -v").err == Holding{"served by"});
  }

  TEST_CASE("buffers pass through matmul, run and calc as files would") {
    const ServerSandbox box;
    const Server server(box);
    const std::string gelu = "run " + (source_folder() / "samples/kernels/gelu.comp").string();
    box.ok(words_of("matmul --m 7 --n 5 --k 3 -o x.npy"));
    box.ok(words_of("matmul --m 5 --n 9 --k 2 --seed 1 -o w.npy"));
    box.ok(words_of("buffer put w w.npy"));
    std::vector<std::string> results;
    for (const auto& [w, h] : {std::pair<std::string, std::string>{"w.npy", "h.npy"}, {"@w", "@h"}}) {
      for (const std::string& line :
           {"matmul x.npy " + w + " -o " + h, gelu + " --in x=" + h + " --out y=" + h, "calc h*2-1 h=" + h + " -o " + h,
            "matmul " + h + " " + w + " --transpose-b -o " + h})
        box.ok(words_of(line));
      results.push_back(box.ok(words_of("calc h h=" + h)).out +
                        box.ok(words_of("matmul " + h + " " + w + " --dtype f64")).out);
    }
    CHECK(results[0] == results[1]);
    box.ok(words_of("buffer get w copy.npy"));
    CHECK((box.read("copy.npy") == box.read("w.npy")));
    CHECK(box.gpuc("buffer list").out == Holding{"h  f32  7x5"});
    CHECK(box.gpuc("buffer drop h").status == 0);
    CHECK(box.gpuc("calc h h=@h").err == Holding{"@h: there is no such buffer"});
  }

  TEST_CASE("a buffer keeps a raster's no-data value") {
    const ServerSandbox box;
    if (!box.has_or_skip("gdalinfo --version")) return;
    const Server server(box);
    box.ok(words_of("calc a a=x.csv --nodata 4 -o x.tif"));
    box.ok(words_of("buffer put x x.tif --dtype f32"));
    box.ok(words_of("calc a*10 a=@x -o @y"));
    box.ok(words_of("buffer get y y.tif"));
    CHECK(box.ok(words_of("calc a a=y.tif --stats")).out == Holding{"count  3\n"});
  }

  TEST_CASE("a buffer passes to and from a worker even if its georeferencing is longer than a message") {
    const ServerSandbox box;
    if (!box.has_or_skip("gdalinfo --version")) return;
    std::string raster = R"(<VRTDataset rasterXSize="2" rasterYSize="1"><GCPList>)";
    for (int i = 0; i < 120'000; ++i) {
      raster += R"(<GCP Pixel="1.1234567890123457" Line="1.1234567890123457")"
                R"( X="1.1234567890123457" Y="1.1234567890123457"/>)";
    }
    box.write("g.vrt", raster + R"(</GCPList><VRTRasterBand dataType="Float32" band="1"/></VRTDataset>)");
    CHECK(box.served("gpuc buffer put w g.vrt\n"
                     "gpuc run $KERNELS/add.comp --in a=@w --in b=@w --out c=@sum; gpuc buffer get sum") == "0,0\n");
  }

  TEST_CASE("after a lost device the server opens it again, and says which buffers were lost") {
    const ServerSandbox box;
    const Server server(box);
    box.ok(words_of("buffer put w x.csv"));
    {
      const Fault fault(Fault::Kind::LostDevice);
      const Outcome outcome = box.gpuc("matmul @w @w");
      CHECK(outcome.status == 3);
      CHECK(outcome.err == Holding{"these buffers went with it: w"});
    }
    CHECK(box.gpuc("matmul x.csv x.csv -v").err == Holding{"served by"});
    CHECK(box.gpuc("matmul @w @w").err == Holding{"lost with the device"});
  }

  TEST_CASE("--max-memory bounds a server, and work is tiled around its buffers") {
    const ServerSandbox box;
    const Server server(box, "--max-memory 1M");
    box.ok(words_of("matmul --n 400 -o @a"));
    CHECK(box.gpuc("matmul --n 600 -o @b").status == 1);
    CHECK(box.gpuc("matmul --n 300 --verify").status == 0);
    CHECK(nlohmann::json::parse(box.gpuc("serve --status --json").out)["device_bytes"] <= mebibyte);
  }
}

}  // namespace
}  // namespace gpuc::test

#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace truestatus::kube {

// A folder of its own for one test's files.
class Files {
 public:
  Files() : root_(testing::TempDir() + "kube-XXXXXX") { EXPECT_NE(mkdtemp(root_.data()), nullptr); }
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;
  ~Files() { std::filesystem::remove_all(root_); }

  std::string Path(const std::string& name) const { return root_ + "/" + name; }

  // Returns its path.
  std::string Put(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(Path(name)).parent_path());
    std::ofstream(Path(name)) << text;
    return Path(name);
  }

 private:
  std::string root_;
};

}  // namespace truestatus::kube

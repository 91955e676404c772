// Makes the runtime's allocations fail on purpose.
#ifndef ND_TESTS_MEMORY_SHORTAGE_HPP
#define ND_TESTS_MEMORY_SHORTAGE_HPP

namespace nd {

// While it exists, the calling thread's allocation number `first` fails, and if `lasting`, so do
// all after it. That covers the heap and the pools, but not what shared libraries allocate.
class Shortage {
  public:
    Shortage(int first, bool lasting);
    Shortage(const Shortage &) = delete;
    ~Shortage();

    // Counts an allocation, and says whether it is to fail.
    bool refuses();

    [[nodiscard]] bool has_struck() const {
        return seen_ > first_;
    }

  private:
    int first_;
    bool lasting_;
    int seen_ = 0;
};

// How often the runtime has asked the heap for memory on the calling thread.
long heap_allocations();

} // namespace nd

#endif

#include "inspect/svg.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <iterator>
#include <map>
#include <utility>

namespace bowhead {
namespace {

constexpr int kColumn = 52;
constexpr int kRow = 44;
constexpr int kLeft = 104;
constexpr int kTop = 84;
constexpr int kMargin = 20;
constexpr int kRadius = 9;
constexpr int kPlainRadius = 7;
// Twins share a cell, and stand at most this far from its middle.
constexpr int kTwinSpread = 11;

// Every selector is scoped, since an inline picture's style applies to the whole page.
constexpr std::string_view kStyle = R"(<style>
.dag{--page:#fff;--text:#1f2328;--faint:#59636e;--edge:#d1d9e0;--block:#afb8c1;--direct:#1a7f37;
--indirect:#0969da;--skip:#cf222e;--open:#d4a72c;--twin:#a23fd6;font:12px system-ui,sans-serif}
@media (prefers-color-scheme:dark){.dag{--page:#0d1117;--text:#f0f6fc;--faint:#9198a1;
--edge:#30363d;--block:#656c76;--direct:#3fb950;--indirect:#4493f8;--skip:#f85149;--open:#d29922;
--twin:#d2a8ff}}
.dag .page{fill:var(--page);stroke:var(--edge)}
.dag text{fill:var(--faint)}
.dag .heading{fill:var(--text);font-size:14px;font-weight:600}
.dag .edges{fill:none;stroke:var(--edge)}
.dag .block{fill:var(--block)}
.dag .direct{fill:var(--direct)}
.dag .indirect{fill:var(--indirect)}
.dag .skip{fill:var(--skip)}
.dag .open{fill:var(--open)}
.dag .twin{stroke:var(--twin);stroke-width:2.5}
.dag .glyph{fill:none;stroke:var(--page);stroke-width:2;stroke-linecap:round}
.dag .absent{fill-opacity:.45}
</style>
)";

// A verdict shows in the glyph too, for readers who cannot tell the colours apart.
struct Look {
  std::string_view style;
  std::string_view glyph;
};
constexpr Look kPlain{"block", ""};
constexpr Look kDirect{"direct", "m-4 0l3 3l5-6"};
constexpr Look kIndirect{"indirect", "m4 0h-8l3-3m-3 3l3 3"};
constexpr Look kSkipped{"skip", "m-3-3l6 6m0-6l-6 6"};
constexpr Look kUndecided{"open", "m-3 0h6"};

struct Mark {
  Look look = kPlain;
  bool filled = false;
  bool twin = false;
  bool absent = false;
};

constexpr std::array<std::pair<Mark, std::string_view>, 8> kLegend{{
    {{.look = kDirect}, "direct commit"},
    {{.look = kIndirect}, "indirect commit"},
    {{.look = kSkipped}, "skipped"},
    {{.look = kUndecided}, "undecided"},
    {{}, "not a leader"},
    {{.look = kSkipped, .absent = true}, "leader has no block"},
    {{.filled = true}, "filled by Safe Skip"},
    {{.twin = true}, "twin (equivocation)"},
}};
constexpr int kLegendColumn = 156;
constexpr int kLegendRow = 26;
constexpr int kWidthMin = 2 * kMargin + 4 * kLegendColumn;

Look LookOf(const std::optional<Verdict>& verdict) {
  if (!verdict) return kUndecided;
  if (!verdict->block) return kSkipped;
  return verdict->route == Route::kDirectCommit ? kDirect : kIndirect;
}

std::string Describe(const std::optional<Verdict>& verdict) {
  return verdict ? fmt::format("{} ({})", OutcomeOf(verdict), NameOf(verdict->route)) : "undecided";
}

// The quoted form spells out control characters, which XML does not allow at all.
std::string Quote(std::string_view text) {
  std::string quoted = fmt::format("{:?}", text);
  boost::replace_all(quoted, "&", "&amp;");
  boost::replace_all(quoted, "<", "&lt;");
  boost::replace_all(quoted, ">", "&gt;");
  return quoted;
}

class Picture {
 public:
  Picture(const Window& window, Round from, Round to)
      : window_(window), from_(std::max(from, window.lowest)), to_(std::min(to, window.highest())) {
    const auto verdicts = Decide(window);
    for (size_t i = 0; i < verdicts.size(); ++i) {
      verdicts_.emplace(std::pair(window.slots[i].round, window.slots[i].leader), verdicts[i]);
    }
    for (Round round = from_; round <= to_; ++round) heights_.push_back(Heights(Blocks(round)));
  }

  std::string Draw() && {
    const int64_t width = std::max<int64_t>(kWidthMin, X(to_) + kColumn / 2 + kMargin);
    const int columns = (width - 2 * kMargin) / kLegendColumn >= std::ssize(kLegend) ? 8 : 4;
    const int legend = Y(ValidatorId(window_.faults.n));
    const int64_t height = legend + kLegendRow * (std::ssize(kLegend) / columns);
    Write(R"(<svg xmlns="http://www.w3.org/2000/svg" class="dag" role="img" width="{0}" )"
          R"(height="{1}" viewBox="0 0 {0} {1}" aria-label="The DAG and its verdicts">{2})"
          R"(<rect class="page" x=".5" y=".5" width="{3}" height="{4}" rx="8"/>)",
          width, height, kStyle, width - 1, height - 1);
    DrawLabels(DrawEdges());
    for (Round round = from_; round <= to_; ++round) DrawRound(round);
    for (int i = 0; i < std::ssize(kLegend); ++i) {
      const int x = kMargin + kRadius + kLegendColumn * (i % columns);
      const int y = legend + kLegendRow * (i / columns);
      DrawMark(x, y, kLegend[i].first, kLegend[i].second);
      Write(R"(<text x="{}" y="{}">{}</text>)", x + 15, y + 4, kLegend[i].second);
    }
    Write("</svg>");
    return std::move(svg_);
  }

 private:
  template <typename... Args>
  void Write(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(svg_), format, std::forward<Args>(args)...);
    svg_ += '\n';
  }

  const std::vector<WindowBlock>& Blocks(Round round) const {
    return window_.rounds[round - window_.lowest];
  }
  int64_t X(Round round) const { return kLeft + kColumn * (round - from_); }
  static int Y(ValidatorId author) { return kTop + kRow * author.value; }

  std::vector<int> Heights(const std::vector<WindowBlock>& blocks) const {
    PerValidator<int> count(window_.faults.n);
    PerValidator<int> placed(window_.faults.n);
    for (const WindowBlock& block : blocks) ++count[block.ref.author];
    std::vector<int> heights;
    for (const WindowBlock& block : blocks) {
      const ValidatorId author = block.ref.author;
      const int gaps = count[author] - 1;
      const int shift = gaps == 0 ? 0 : 2 * kTwinSpread * placed[author]++ / gaps - kTwinSpread;
      heights.push_back(Y(author) + shift);
    }
    return heights;
  }

  // Returns whether they were few enough to draw.
  bool DrawEdges() {
    std::string path;
    int edges = 0;
    for (Round round = from_ + 1; round <= to_; ++round) {
      const std::vector<WindowBlock>& blocks = Blocks(round);
      for (size_t i = 0; i < blocks.size(); ++i) {
        blocks[i].parents.ForEach([&](size_t parent) {
          fmt::format_to(std::back_inserter(path), "M{} {}L{} {}", X(round),
                         heights_[round - from_][i], X(round - 1),
                         heights_[round - from_ - 1][parent]);
          ++edges;
        });
        if (edges > kSvgEdgesMax) return false;
      }
    }
    Write(R"(<path class="edges" d="{}"/>)", path);
    return true;
  }

  void DrawLabels(bool has_edges) {
    const FaultClass& faults = window_.faults;
    Write(R"(<text class="heading" x="{}" y="28">{}, n = {}, f = {}, c = {}{}</text>)", kMargin,
          window_.rule->name, faults.n, faults.f, faults.c,
          has_edges ? "" : " (too many references to draw)");
    Write(R"(<text x="{}" y="{}">round</text>)", kMargin, kTop - 28);
    // About seven digits fit in a column.
    const auto step = static_cast<int64_t>(fmt::formatted_size("{}", to_.value) / 7 + 1);
    for (Round round = from_; round <= to_; round = round + step) {
      Write(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", X(round), kTop - 28,
            round.value);
    }
    for (const ValidatorId author : AuthorSet::FirstN(faults.n)) {
      Write(R"(<text x="{}" y="{}">node {}</text>)", kMargin, Y(author) + 4, author.value);
    }
  }

  void DrawRound(Round round) {
    const std::vector<WindowBlock>& blocks = Blocks(round);
    AuthorSet absent = AuthorSet::FirstN(window_.faults.n);
    for (size_t i = 0; i < blocks.size(); ++i) {
      const WindowBlock& block = blocks[i];
      absent.Erase(block.ref.author);
      Mark mark{.filled = block.filled, .twin = block.twin};
      std::string title = Quote(block.Id());
      if (const auto slot = verdicts_.find({round, block.ref.author}); slot != verdicts_.end()) {
        const std::optional<Verdict>& verdict = slot->second;
        const bool passed_over = verdict && verdict->block && verdict->block != block.ref;
        mark.look = passed_over ? kPlain : LookOf(verdict);
        title += ": " + (passed_over ? "its twin is committed" : Describe(verdict));
      }
      DrawMark(X(round), heights_[round - from_][i], mark, title);
    }
    for (const ValidatorId author : absent) {
      if (const auto slot = verdicts_.find({round, author}); slot != verdicts_.end()) {
        DrawMark(X(round), Y(author), {.look = LookOf(slot->second), .absent = true},
                 "no block: " + Describe(slot->second));
      }
    }
  }

  void DrawMark(int64_t x, int y, const Mark& mark, std::string_view title) {
    const int radius = mark.look.glyph.empty() ? kPlainRadius : kRadius;
    Write(
        R"(<g><title>{}</title><rect class="{}{}{}" x="{}" y="{}" width="{}" height="{}" rx="{}"/>)",
        title, mark.look.style, mark.twin ? " twin" : "", mark.absent ? " absent" : "", x - radius,
        y - radius, 2 * radius, 2 * radius, mark.filled ? 1 : radius);
    if (!mark.look.glyph.empty()) {
      Write(R"(<path class="glyph" d="M{} {}{}"/>)", x, y, mark.look.glyph);
    }
    Write("</g>");
  }

  const Window& window_;
  Round from_;
  Round to_;
  std::map<std::pair<Round, ValidatorId>, std::optional<Verdict>> verdicts_;
  // For each round drawn, where each of its blocks stands.
  std::vector<std::vector<int>> heights_;
  std::string svg_;
};

}  // namespace

std::string ToSvg(const Window& window, Round from, Round to) {
  return Picture(window, from, to).Draw();
}

}  // namespace bowhead
